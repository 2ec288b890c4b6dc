"""What the page shows, as HTML from the macros in templates/chat.html."""

import uuid
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from rag.answer import Answer, Citation, Source, quotes_of
from rag.events import Candidates, ClaimAccepted, Event, Notice, Progress
from rag.export import export
from rag.paper import Paper, byline, display_title, web_link
from rag.text.markup import markdown_text, printable, render

# Gradio evaluates an HTML value as a template.
_TEMPLATE_SIGNS = str.maketrans({sign: f"&#{ord(sign)};" for sign in "${}`\\"})


@dataclass
class Exchange:
    """A question and as much of its answer as has come. `status` is empty once nothing is running."""

    question: str
    status: str = "Searching…"
    key: str = field(default_factory=lambda: f"x{uuid.uuid4().hex[:8]}")
    candidates: list[Paper] = field(default_factory=list)
    claims: list[ClaimAccepted] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    answer: Answer | None = None
    error: str = ""

    def take(self, item: Event | Answer) -> None:
        if isinstance(item, Answer):
            self.answer, self.status = item, ""
        elif isinstance(item, Candidates):
            self.candidates, self.status = self.candidates or item.papers, "Reading…"
        elif isinstance(item, ClaimAccepted):
            self.claims.append(item)
        elif isinstance(item, Notice):
            self.notices.append(item.message)
        elif isinstance(item, Progress):
            self.status = item.summary()

    @property
    def sources(self) -> list[Source]:
        return list({source.n: source for event in self.claims for source in event.sources}.values())

    def quotes(self, source: Source) -> list[Citation]:
        return quotes_of([event.claim for event in self.claims], source.n)

    def paragraphs(self) -> list[list[ClaimAccepted]]:
        """A list item, or the running text before the list, with its claims."""
        groups: list[list[ClaimAccepted]] = []
        for event in self.claims:
            if not groups or event.lead.startswith("\n"):
                groups.append([])
            groups[-1].append(event)
        return groups


def html(macro: str, **values: Any) -> str:
    helpers = (display_title, byline, web_link, marked, as_markdown, bibtex_link)
    page = render("chat.html", macro=macro, values=values, **{helper.__name__: helper for helper in helpers})
    return printable(page).translate(_TEMPLATE_SIGNS)


def marked(text: str, name: str, citations: list[Citation]) -> list[tuple[str, bool]]:
    """The field's text in pieces, each with whether it is quoted."""
    pieces, at = [], 0
    for start, end in sorted((c.start or 0, c.end or 0) for c in citations if c.field == name):
        pieces += [(text[at:start], False), (text[max(at, start) : end], True)]
        at = max(at, end)
    return [piece for piece in [*pieces, (text[at:], False)] if piece[0]]


def bibtex_link(sources: list[Source]) -> str:
    return f"data:application/x-bibtex;charset=utf-8,{quote(export(sources, 'bibtex'))}"


def as_markdown(answer: Answer) -> str:
    lines = [f"**{markdown_text(answer.question)}**", ""]
    if answer.table:
        rows = [
            [f"{cell.text} [{cell.citations[0].source}]" if cell else "" for cell in row]
            for row in answer.table.rows
        ]
        header, *body = (
            f"| {' | '.join(map(markdown_text, row))} |" for row in [answer.table.columns, *rows]
        )
        lines += [header, "|---" * len(answer.table.columns) + "|", *body]
    else:
        for line in answer.text.splitlines():
            lines.append(f"- {markdown_text(line[2:])}" if line.startswith("- ") else markdown_text(line))
    lines += [f"\n{markdown_text(note)}" for note in answer.notes]
    for source in answer.sources:
        link = f" <{quote(address, safe=':/?=&%#')}>" if (address := web_link(source)) else ""
        heading = " · ".join(filter(None, (display_title(source), byline(source))))
        lines.append(f"\n{source.n}. {markdown_text(heading)}{link}")
        lines += [f"   > {markdown_text(cited.quote or '')}" for cited in quotes_of(answer.claims, source.n)]
    return "\n".join(lines) + "\n"
