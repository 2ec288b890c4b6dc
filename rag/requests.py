"""The one narrow interface to a library: plain requests, served in process or by the resident service."""

import os
import re
from typing import Annotated, Any, ClassVar, Generic, Literal, Protocol, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError, model_validator

from rag.answer import Answer, Filters
from rag.errors import UsageError, first_problem
from rag.periods import first_day, last_day, parse_bound
from rag.results import AddReport, Listing, Outline, Removed, SearchResult, Status, Verdict

MAX_QUESTION_CHARACTERS = 2000
MAX_COLUMNS = 8
REMEMBERED_TURNS = 6

ARXIV_LINK = r"(?i)arxiv:|(?:https?://)?(?:\w+\.)?arxiv\.org/"

Result = TypeVar("Result", bound=BaseModel)
DateOrder = Literal["dmy", "mdy"]


def _sensible(noun: str) -> AfterValidator:
    def check(text: str) -> str:
        if not text.strip():
            raise UsageError(f"The {noun} is empty. Write it in a few words.")
        if len(text) > MAX_QUESTION_CHARACTERS:
            raise UsageError(
                f"The {noun} has {len(text):,} characters; the limit is {MAX_QUESTION_CHARACTERS:,}."
            )
        return text.encode(errors="replace").decode().strip()

    return AfterValidator(check)


Question = Annotated[str, _sensible("question")]
Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v or [])]
Columns = Annotated[
    list[str],
    BeforeValidator(
        lambda v: [c.strip() for c in v.split(",") if c.strip()] if isinstance(v, str) else v or []
    ),
    Field(max_length=MAX_COLUMNS),
]


class Request(BaseModel, Generic[Result]):
    returns: ClassVar[type[BaseModel]]

    def __init__(self, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise UsageError(f"Bad request: {first_problem(error)}.") from error


class Filtered(Request[Result], Generic[Result]):
    since: str | None = None
    until: str | None = None
    author: Names = []

    @model_validator(mode="after")
    def _check_dates(self) -> "Filtered[Result]":
        self.since = parse_bound(self.since, "--since") if self.since else None
        self.until = parse_bound(self.until, "--until") if self.until else None
        if self.since and self.until and first_day(self.since) > last_day(self.until):
            raise UsageError(f"--since {self.since} is after --until {self.until}. Swap them.")
        return self

    def filters(self) -> Filters:
        authors = [name.strip() for name in self.author if name.strip()]
        return Filters(since=self.since, until=self.until, authors=authors)


class Ask(Filtered[Answer]):
    returns = Answer
    question: Question
    history: list[Question | Answer] = []
    model: str | None = None
    quotes_only: bool = False
    all: bool = False
    table: Columns = []
    strict: bool = Field(False, description="Fail, and do not fall back to quotes, if the writer does.")


class Search(Filtered[SearchResult]):
    returns = SearchResult
    query: Annotated[str, _sensible("query")]
    k: int = Field(10, ge=1, le=1000)


class Check(Request[Verdict]):
    returns = Verdict
    claim: Annotated[str, _sensible("claim")]
    paper: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None


def anchored(path: str) -> str:
    """As the service, which has another working directory, must be told it. A link to arXiv is no path."""
    return path if re.match(ARXIV_LINK, path) else os.path.realpath(os.path.expanduser(path))


class Add(Request[AddReport]):
    """`names` gives a path the source name that it is stored under, where that is not the path itself."""

    returns = AddReport
    paths: list[str]
    names: dict[str, str] = {}
    date_order: DateOrder | None = None
    encoding: str | None = None


class Sync(Request[AddReport]):
    returns = AddReport
    query: Annotated[str, _sensible("query")] | None = None


class ListPapers(Request[Listing]):
    returns = Listing
    ids: list[str] = []
    new: bool = False
    offset: int = Field(0, ge=0, le=10**9)
    limit: int | None = Field(None, ge=1, le=10**9)


class Remove(Request[Removed]):
    returns = Removed
    ids: list[str] = []
    source: str | None = None


class Reindex(Request[Status]):
    returns = Status


class GetOutline(Request[Outline]):
    returns = Outline
    with_examples: bool = False


class GetStatus(Request[Status]):
    returns = Status


REQUESTS: dict[str, type[Request[Any]]] = {
    kind.__name__: kind for kind in (Ask, Search, Check, Add, Sync, ListPapers, Remove, Reindex, GetStatus)
}


class Backend(Protocol):
    """Events go to the listener that `rag.events.listening` has set."""

    def run(self, request: Request[Result]) -> Result: ...

    def close(self) -> None: ...
