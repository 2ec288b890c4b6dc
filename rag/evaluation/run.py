"""Runs a question set. Each row is saved as it is scored, so that a run resumes."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from rag.answer import Answer
from rag.engine import Engine
from rag.errors import RagError, UsageError
from rag.evaluation.faithfulness import judge_answer, judge_text
from rag.evaluation.gate import Report, make_report, read_report, read_thresholds
from rag.evaluation.questions import Question, bundled_sets, read_answers, read_questions
from rag.evaluation.reports import write_reports
from rag.evaluation.scoring import Row, score_answer
from rag.events import Candidates, Draft, Event, Progress, current_listener, emit, listening, notify
from rag.library.database import storage_errors
from rag.library.identity import digest
from rag.models.registry import Models
from rag.requests import Ask
from rag.settings import Settings, bundled, code_version


@dataclass
class Job:
    out: Path
    questions: Path | None = None
    answers: Path | None = None
    thresholds: Path | None = None
    against: Path | None = None
    quotes_only: bool = False


def evaluate(job: Job, settings: Settings) -> Report:
    questions = read_questions([job.questions] if job.questions else bundled_sets())
    thresholds = read_thresholds(job.thresholds or bundled("evals/thresholds.toml"))
    if job.quotes_only and not job.thresholds:
        del thresholds.at_least["facts_written"]
    earlier = read_report(job.against) if job.against else None
    recorded = read_answers(job.answers) if job.answers else None
    with storage_errors(job.out):
        job.out.mkdir(parents=True, exist_ok=True)
        rows = (
            _ask_all(questions, job, settings)
            if recorded is None
            else _judge_all(questions, recorded, job, settings)
        )
        report = make_report(rows, thresholds, earlier)
        write_reports(report, rows, job.out)
    return report


def seed_library(settings: Settings) -> Settings:
    """The settings of a library that holds the seeds alone."""
    seeds = digest(
        settings.embedder + "".join(p.read_text("utf-8") for p in sorted(bundled("seeds").iterdir()))
    )
    return settings.model_copy(update={"home": settings.cache / f"seeds-{seeds}", "chroma_url": None})


def _ask_all(questions: list[Question], job: Job, settings: Settings) -> list[Row]:
    with closing(Engine(settings if job.questions else seed_library(settings))) as engine:
        engine.seed_if_new()

        def ask(question: Question) -> Row:
            events: list[Event] = []
            request = Ask(
                question=question.question, history=question.history, strict=True, quotes_only=job.quotes_only
            )
            outer = current_listener()
            with listening(lambda e: events.append(e) if isinstance(e, Candidates | Draft) else outer(e)):
                answer = engine.run(request)
            candidates = [
                paper for event in events if isinstance(event, Candidates) for paper in event.papers
            ]
            row = score_answer(question, answer, candidates)
            row.claims = judge_answer(answer, question.question, engine.models)
            judged = {(claim.text, claim.evidence): claim for claim in row.claims}
            row.drafts = [
                judged.get((e.text, e.evidence))
                or judge_text(e.text, e.rejected or "passed", e.evidence, engine.models)
                for e in events
                if isinstance(e, Draft)
            ]
            return row

        papers = engine.catalog.column("SELECT digest FROM records ORDER BY 1")
        state = digest(f"{papers} {job.quotes_only} {settings.model}")
        return _rows(questions, lambda _: state, ask, job.out, settings)


def _judge_all(
    questions: list[Question], recorded: dict[str, Answer], job: Job, settings: Settings
) -> list[Row]:
    models = Models(settings)

    def judge(question: Question) -> Row:
        answer = recorded.get(question.id)
        if answer is None or answer.status == "error":
            raise RagError(
                f"The recorded answer is an error: {answer.text}" if answer else "No answer has this id."
            )
        row = score_answer(question, answer, None)
        row.claims = judge_answer(answer, question.question, models)
        return row

    return _rows(questions, lambda question: repr(recorded.get(question.id)), judge, job.out, settings)


def _rows(
    questions: list[Question],
    state: Callable[[Question], str],
    score: Callable[[Question], Row],
    out: Path,
    settings: Settings,
) -> list[Row]:
    """A saved row is reused only if the question, the code, the models and `state` are all the same."""
    if settings.judge == settings.checker:
        raise UsageError(
            "The judge is the checker, and would grade its own work. Set RAG_JUDGE to another model."
        )
    models = settings.model_dump(include={"embedder", "reranker", "reader", "checker", "judge"})
    setup = f"{code_version()} {models}"
    keys = [digest(f"{setup} {question!r} {state(question)}") for question in questions]
    log = out / "rows.jsonl"
    rows = {row.key: row for row in _saved(log) if row.key in keys and not row.error}
    if rows:
        notify(f"Resuming: {len(rows)} of {len(questions)} rows are scored already.")
    with log.open("a", encoding="utf-8") as file:
        file.write("\n" * bool(file.tell()))  # A crash may have cut the last line short.
        for done, (key, question) in enumerate(zip(keys, questions, strict=True)):
            emit(Progress(task="Scoring", done=done, total=len(questions)))
            if key not in rows:
                try:
                    rows[key] = score(question)
                except Exception as error:  # One row's failure fails the gate, and costs no other row.
                    cause = str(error) if isinstance(error, RagError) else repr(error)
                    rows[key] = Row(question=question, error=cause)
                rows[key].key = key
                print(rows[key].model_dump_json(), file=file, flush=True)
    emit(Progress(task="Scoring", done=len(questions), total=len(questions)))
    tidy = log.with_suffix(".tmp")
    tidy.write_text("".join(f"{rows[key].model_dump_json()}\n" for key in keys), "utf-8")
    tidy.replace(log)
    return [rows[key] for key in keys]


def _saved(log: Path) -> list[Row]:
    rows = []
    for line in log.read_bytes().splitlines() if log.exists() else []:
        with suppress(ValueError):
            rows.append(Row.model_validate_json(line))
    return rows
