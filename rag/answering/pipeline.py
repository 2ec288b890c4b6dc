"""The path of a question: plan, retrieve, select, write, check."""

import time
from contextlib import suppress

from rag.answer import Answer, Filters
from rag.answering.compose import Composer
from rag.answering.fact_answers import FactAnswers
from rag.answering.followups import Turn, follow
from rag.answering.list_answers import ListAnswers
from rag.answering.plan import Plan, make_plan, widen
from rag.answering.records import counted, describe_filters
from rag.answering.write import Drafter
from rag.errors import UnknownPaperError
from rag.events import Candidates, Event, Pulse, current_listener, listening
from rag.models.writer import default_writer
from rag.requests import REMEMBERED_TURNS, Ask
from rag.retrieval.search import Searcher
from rag.settings import Settings


def answer_question(request: Ask, searcher: Searcher, settings: Settings) -> Answer:
    drafter, composer = Drafter(request, settings, searcher.models), Composer(request.question, searcher)
    answer, listener = composer.answer, current_listener()
    started = time.perf_counter() - searcher.models.loading_seconds()

    def elapsed() -> float:
        start_up = searcher.models.loading_seconds() + drafter.connecting_seconds
        return round(time.perf_counter() - started - start_up, 3)

    def time_evidence(event: Event) -> None:
        if isinstance(event, Candidates) and not answer.timings.evidence:
            answer.timings.evidence = elapsed()
        listener(event)

    with listening(
        lambda event: listener(event) if event.event in ("notice", "progress") else listener(Pulse())
    ):
        turns = _recall(request, searcher, settings)
    with listening(time_evidence):
        plan = widen(follow(make_plan(request.question, request.filters(), searcher), turns, searcher))
        _carry_out(plan, request, searcher, drafter, composer)
    _add_context(answer, plan, searcher)
    if drafter.failure:
        answer.notes.append(drafter.failure)
    elif not request.quotes_only:
        answer.model = drafter.model or request.model or settings.model or default_writer(settings)
    answer.usage, answer.timings.total = drafter.usage, elapsed()
    return answer


def _carry_out(plan: Plan, request: Ask, searcher: Searcher, drafter: Drafter, composer: Composer) -> None:
    facts = FactAnswers(searcher, drafter, composer)
    if not searcher.catalog.count():
        composer.no_paper([], "The library is empty. Add papers with `rag add`.")
    elif plan.kind in ("fact", "record", "compare"):
        subjects = facts.subjects(plan)
        if subjects and request.table:
            facts.table([subject.paper for subject in subjects], request.table)
        elif subjects and plan.kind == "record":
            facts.record(subjects)
        elif len(subjects) > 1:
            facts.compare(subjects)
        elif subjects:
            facts.fact(subjects[0])
    else:
        lists = ListAnswers(plan, searcher, drafter, composer)
        entries = lists.choose(everything=request.all)
        if entries and request.table:
            facts.table([entry.paper for entry in entries], request.table)
        elif entries:
            lists.show(entries)


def _recall(request: Ask, searcher: Searcher, settings: Settings) -> list[Turn]:
    """An earlier question that comes without its answer has its papers found again, and nothing written."""
    turns: list[Turn] = []
    for earlier in request.history[-REMEMBERED_TURNS:]:
        question = earlier if isinstance(earlier, str) else earlier.question
        plan = widen(follow(make_plan(question, Filters(), searcher), turns, searcher))
        if isinstance(earlier, str) and plan.subjects:
            turns.append(Turn(plan, [subject.row for subject in plan.subjects]))
            continue
        if isinstance(earlier, str):
            again, composer = Ask(question=question, quotes_only=True), Composer(question, searcher)
            _carry_out(plan, again, searcher, Drafter(again, settings, searcher.models), composer)
            earlier = composer.answer
        rows = []
        for paper in earlier.related[:1] if earlier.reason == "not_stated" else earlier.sources:
            with suppress(UnknownPaperError):  # Removed since.
                rows.append(searcher.catalog.row_of(paper.id))
        turns.append(Turn(plan, rows))
    return turns


def _add_context(answer: Answer, plan: Plan, searcher: Searcher) -> None:
    catalog, filters = searcher.catalog, plan.filters
    answer.filters = filters
    answer.coverage.papers, answer.coverage.awaiting_vectors = catalog.count(), catalog.awaiting_vectors()
    answer.notes += [
        f"Read “{typed.strip('?,.')}” as “{meant.strip('?,.')}”." for typed, meant in plan.mended.items()
    ]
    if described := describe_filters(filters):
        answer.notes.append(f"Only papers{described} were considered.")
    if (filters.since or filters.until) and (undated := catalog.too_vaguely_dated(filters)):
        answer.notes.append(f"The date filter left out {counted(undated, 'undated paper')}.")
    if awaiting := answer.coverage.awaiting_vectors:
        answer.notes.append(f"Still awaiting vectors, and so found by keywords alone: {counted(awaiting)}.")
