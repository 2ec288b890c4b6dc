"""An answer in the terminal: each claim as it passes its check, then the numbered sources."""

import shutil
import textwrap

from rag.answer import Answer, Citation, Source, Table, quotes_of
from rag.cli.terminal import indented, say, say_paper, warn
from rag.events import Candidates, ClaimAccepted, Event, Listener
from rag.paper import display_title
from rag.text.markup import printable

_FIRST_PAPERS = 3


class LiveAnswer:
    def __init__(self, others: Listener, *, is_table: bool) -> None:
        self._others, self._is_table = others, is_table
        self._shown, self._has_evidence = "", False

    def __call__(self, event: Event) -> None:
        self._others(event)
        if isinstance(event, Candidates) and event.papers and not self._has_evidence:
            self._has_evidence = True
            titles = [textwrap.shorten(display_title(p), 45, placeholder="…") for p in event.papers]
            warn(f"Reading: {'; '.join(titles[:_FIRST_PAPERS])}")
        elif isinstance(event, ClaimAccepted) and not self._is_table:
            self._shown += event.lead + event.line
            say(event.lead + event.line, newline=False)

    def finish(self, answer: Answer) -> None:
        if answer.table:
            _say_table(answer.table)
        else:
            say(answer.text.removeprefix(self._shown))
        for note in answer.notes:
            say(f"Note: {note}", fg="yellow")
        say_sources([(source, quotes_of(answer.claims, source.n)) for source in answer.sources])
        if answer.related:
            say("\nNearest papers" if answer.status == "not_found" else "\nRelated, not cited")
        for paper in answer.related:
            say(f"- {display_title(paper)} (id {paper.id})", dim=True)


def say_sources(sources: list[tuple[Source, list[Citation]]]) -> None:
    if sources:
        say("\nSources")
    for source, citations in sources:
        say_paper(source, f"[{source.n}] ")
        for citation in citations:
            if citation.field != "title":
                say(indented(f"“{citation.quote}”"))


def _say_table(table: Table) -> None:
    from rich import console, text
    from rich import table as tables

    grid = tables.Table(show_lines=True)
    for name in table.columns:
        grid.add_column(text.Text(printable(name)), overflow="fold")
    for row in table.rows:
        cells = [f"{cell.text} [{cell.citations[0].source}]" if cell else "–" for cell in row]
        grid.add_row(*(text.Text(printable(cell)) for cell in cells))
    console.Console(width=shutil.get_terminal_size((120, 24)).columns).print(grid)
