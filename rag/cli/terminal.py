"""Text in the terminal. Everything passes through `printable`, so a paper cannot send control codes."""

import shutil
import sys
import textwrap
import time
from typing import Any

import typer

from rag.events import Event, Notice, Progress
from rag.paper import Paper, byline, display_title, web_link
from rag.text.markup import printable

_SECONDS_BETWEEN_LINES = 10
_WIDEST = 110


def say(text: str = "", *, newline: bool = True, **style: Any) -> None:
    typer.secho(printable(text), nl=newline, **style)


def warn(text: str) -> None:
    typer.secho(printable(text), file=sys.stderr, dim=not text.startswith("Error"))


def indented(text: str, indent: str = "    ") -> str:
    if not sys.stdout.isatty():
        return indent + text
    width = max(30, min(shutil.get_terminal_size().columns, _WIDEST))
    return textwrap.fill(text, width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)


def say_paper(paper: Paper, label: str = "") -> None:
    say(f"{label}{display_title(paper)}", bold=True)
    say(indented(" · ".join(filter(None, (byline(paper), web_link(paper), f"id {paper.id}")))), dim=True)


class Reporter:
    """Notices and progress, on standard error: bars in a terminal, an occasional line in a log."""

    def __init__(self) -> None:
        self._bars: Any = None
        self._task, self._last_line = "", time.monotonic()

    def __call__(self, event: Event) -> None:
        if isinstance(event, Progress):
            self._show(event)
        elif event.event in ("notice", "claim"):
            self.close()
        if isinstance(event, Notice):
            warn(event.message)

    def close(self) -> None:
        if self._bars is not None:
            self._bars.stop()
        self._bars = None

    def _show(self, step: Progress) -> None:
        if step.done == step.total or step.task != self._task:
            self.close()
        self._task = step.task
        if step.done == step.total:
            return
        if sys.stderr.isatty():
            self._bars = self._bars or _start_bar(step.task)
            self._bars.update(0, completed=step.done, total=step.total)
        elif time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            warn(step.summary())


def _start_bar(task: str) -> Any:
    from rich import console, progress

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bars.add_task(printable(task))
    bars.start()
    return bars
