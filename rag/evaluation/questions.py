"""Question sets and recorded answers. A malformed file is refused whole, before any work."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from rag.answer import Answer
from rag.errors import SourceError, UsageError, first_problem
from rag.events import notify
from rag.paper import Paper
from rag.requests import Question as QuestionText
from rag.settings import bundled
from rag.text.json_lines import numbered_lines, parse_object
from rag.text.words import squash

Item = TypeVar("Item")
Kind = Literal["fact", "list", "overview", "compare", "followup", "premise", "meta", "unanswerable"]
Text = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, int) else value)]
Spellings = Annotated[
    list[Annotated[Text, Field(min_length=1)]],
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
    Field(min_length=1),
]
_REQUIRED = ("id", "status", "text", "claims", "sources")
_SCORED = (*_REQUIRED, "filters", "model", "usage", "timings")


class Question(BaseModel):
    id: Text
    question: QuestionText
    kind: (
        Annotated[Kind, BeforeValidator(lambda v: v.strip().lower() if isinstance(v, str) else v)] | None
    ) = None
    history: list[QuestionText] = []
    answerable: bool | None = None
    gold: list[Text] = []
    ok: list[Text] = []
    facts: list[Spellings] = []

    @model_validator(mode="after")
    def _infer_labels(self) -> "Question":
        if self.answerable is None and (self.kind or self.gold or self.facts):
            self.answerable = self.kind != "unanswerable"
        if self.answerable and self.kind == "unanswerable":
            raise ValueError("its kind is unanswerable, yet answerable is true")
        if self.answerable is False:
            self.kind = "unanswerable"
        return self

    @property
    def is_detail(self) -> bool:
        """Questions on a detail that an abstract may omit are counted by themselves."""
        return "detail" in self.id.lower().split("-")


def bundled_sets() -> list[Path]:
    return [bundled(f"evals/questions/{name}.jsonl") for name in ("questions", "details")]


def read_questions(paths: list[Path]) -> list[Question]:
    def parse(number: int, fields: dict[str, Any]) -> tuple[str, Question]:
        unknown.update(set(fields) - set(Question.model_fields))
        question = Question.model_validate({"id": f"line-{number}"} | _filled(fields))
        return question.id, question

    unknown: set[str] = set()
    questions = [question for path in paths for question in _read(path, parse).values()]
    if unknown:
        notify(f"Keys that are no labels, and so are not scored: {', '.join(sorted(unknown))}.")
    return questions


def read_answers(path: Path) -> dict[str, Answer]:
    def parse(_: int, fields: dict[str, Any]) -> tuple[str, Answer]:
        if missing := [key for key in _REQUIRED if key not in fields]:
            raise ValueError(f"it has no {missing[0]}")
        given = _filled({key: fields.get(key) for key in _SCORED})
        if isinstance(given.get("sources"), list):
            given["sources"] = [_source(n, source) for n, source in enumerate(given["sources"], 1)]
        return str(fields["id"]), Answer.model_validate(given)

    return _read(path, parse)


def _source(n: int, given: Any) -> Any:
    """Other systems may neither number nor identify a source, and may date it by a year alone."""
    if not isinstance(given, dict):
        return given
    return {"n": n, "id": str(n)} | given | {key: str(given[key]) for key in ("id", "date") if key in given}


def _filled(value: Any) -> Any:
    """Without null fields, and without the half characters that no report could hold."""
    if isinstance(value, dict):
        return {key: _filled(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_filled(item) for item in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _read(path: Path, parse: Callable[[int, dict[str, Any]], tuple[str, Item]]) -> dict[str, Item]:
    items: dict[str, Item] = {}
    for number, line in numbered_lines(path):
        try:
            key, item = parse(number, parse_object(line, decimal=str))  # 21.40 keeps its zero.
            if key in items:
                raise ValueError(f"the id {key!r} is used twice")
        except (ValueError, RecursionError, UsageError) as error:
            cause = first_problem(error) if isinstance(error, ValidationError) else str(error).rstrip(".")
            raise SourceError(f"{path}, line {number}: {cause}. Correct that line.") from error
        items[key] = item
    if not items:
        raise SourceError(f"{path} is empty. Write one JSON object a line.")
    return items


def is_named(label: str, paper: Paper) -> bool:
    """A label is a paper's id, its title, or a phrase from its abstract."""
    if label == paper.id or label.lower() in (paper.arxiv_id, (paper.doi or "").lower() or None):
        return True
    phrase = squash(label)
    is_phrase = " " in label.strip() and phrase in squash(paper.abstract or "")
    return bool(phrase) and (phrase == squash(paper.title or "") or is_phrase)
