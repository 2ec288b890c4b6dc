"""What happens while a request runs. The terminal, the chat, HTTP and the eval render the same events."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from rag.answer import Claim, Source
from rag.paper import Paper


class Notice(BaseModel):
    event: Literal["notice"] = "notice"
    message: str


class Progress(BaseModel):
    event: Literal["progress"] = "progress"
    task: str
    done: int
    total: int | None = None

    def summary(self) -> str:
        return f"{self.task}: {self.done:,}" + (f" of {self.total:,}" if self.total else "")


class Candidates(BaseModel):
    """The papers that retrieval found, best first, before any is judged."""

    event: Literal["candidates"] = "candidates"
    papers: list[Paper]


class ClaimAccepted(BaseModel):
    """`lead` and `line` are this claim's part of the answer's text: layout and label, then the claim."""

    event: Literal["claim"] = "claim"
    claim: Claim
    lead: str
    line: str
    sources: list[Source]


class Draft(BaseModel):
    """A sentence before its check. For the eval only: it never leaves the process."""

    event: Literal["draft"] = "draft"
    text: str
    evidence: str
    rejected: str | None


class Pulse(BaseModel):
    """Says nothing, but lets a listener cancel the work by raising."""

    event: Literal["pulse"] = "pulse"


Event = Annotated[
    Notice | Progress | Candidates | ClaimAccepted | Draft | Pulse, Field(discriminator="event")
]
Listener = Callable[[Event], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def current_listener() -> Listener:
    return _listener.get() or (lambda event: None)


def emit(event: Event) -> None:
    current_listener()(event)


def notify(message: str) -> None:
    emit(Notice(message=message))


def pulse() -> None:
    emit(Pulse())


def is_public(event: Event) -> bool:
    return not isinstance(event, Draft | Pulse)
