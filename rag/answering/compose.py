"""Builds an answer claim by claim. Citations are attached here, by code, and never by the model."""

import re
from typing import Literal

from rag.answer import Answer, Citation, Claim, Source
from rag.events import ClaimAccepted, emit
from rag.paper import Paper, display_title
from rag.retrieval.naming import label
from rag.retrieval.passages import Passage, sentences_of, title_of
from rag.retrieval.search import Searcher
from rag.text.words import squash

_RELATED = 3
_NEEDS_ANTECEDENT = re.compile(
    r"(?:It|Its|They|Their|These|Those|Such|This(?! (?:\w+ )?(?:paper|work|study|survey|report)))\b"
)


class Composer:
    def __init__(self, question: str, searcher: Searcher) -> None:
        self._searcher = searcher
        self.answer = Answer(question=question, status="answered", text="")

    def name(self, paper: Paper) -> str:
        return label(paper, self._searcher) or display_title(paper)

    def written(self, paper: Paper, sentence: str, passages: list[Passage], *, bullet: bool = False) -> Claim:
        claim = Claim(
            text=sentence, kind="written", citations=[self.cite(paper, p) for p in _merged(paper, passages)]
        )
        needs_name = bullet and squash(self.name(paper)) not in squash(sentence)
        marked = (
            f"{sentence[:-1]} {self._markers(claim)}."
            if sentence[-1] == "."
            else f"{sentence} {self._markers(claim)}"
        )
        return self._accept(claim, self._lead(bullet, f"{self.name(paper)}: " if needs_name else ""), marked)

    def quoted(self, paper: Paper, passages: list[Passage], *, bullet: bool = False) -> list[Claim]:
        """The first quote of a paper says whose it is, unless the quote does."""
        claims = []
        for passage in _merged(paper, passages):
            is_first = all(source.id != paper.id for source in self.answer.sources)
            needs_name = (is_first or bullet) and (
                bullet or squash(self.name(paper)) not in squash(passage.text)
            )
            is_own_name = passage.text == self.name(paper)
            claim = Claim(text=passage.text, kind="quoted", citations=[self.cite(paper, passage)])
            lead = self._lead(bullet, f"{self.name(paper)}: " if needs_name and not is_own_name else "")
            claims.append(self._accept(claim, lead, f"“{passage.text}” {self._markers(claim)}"))
            bullet = False
        return claims

    def record(self, papers: list[Paper], text: str, *, bullet: bool = False, marked: bool = True) -> Claim:
        claim = Claim(text=text, kind="record", citations=[Citation(source=self._number(p)) for p in papers])
        return self._accept(claim, self._lead(bullet), f"{text} {self._markers(claim)}" if marked else text)

    def cite(self, paper: Paper, passage: Passage) -> Citation:
        return Citation(
            source=self._number(paper),
            quote=passage.text,
            field=passage.field,
            start=passage.start,
            end=passage.end,
        )

    def relate(self, papers: list[Paper]) -> None:
        cited = {source.id for source in self.answer.sources}
        self.answer.related = [paper for paper in papers if paper.id not in cited][:_RELATED]

    def no_paper(self, nearest: list[Paper], text: str = "No paper in the library is about this.") -> None:
        self._refuse("no_paper", text, nearest)

    def not_stated(self, paper: Paper, closest: list[Passage]) -> None:
        name = self.name(paper)
        if paper.abstract and closest:
            text = f"The abstract of {name} does not say. Its closest passage: “{closest[0].text}”"
        else:
            text = f"The library has no abstract for “{display_title(paper)}”, so it cannot say."
        self._refuse("not_stated", text, [paper])

    def _refuse(self, reason: Literal["no_paper", "not_stated"], text: str, nearest: list[Paper]) -> None:
        self.answer.status, self.answer.reason, self.answer.text = "not_found", reason, text
        self.relate(nearest)

    def _number(self, paper: Paper) -> int:
        sources = self.answer.sources
        if known := next((source.n for source in sources if source.id == paper.id), None):
            return known
        sources.append(Source(n=len(sources) + 1, **paper.model_dump()))
        return len(sources)

    def _markers(self, claim: Claim) -> str:
        return "".join(f"[{n}]" for n in dict.fromkeys(citation.source for citation in claim.citations))

    def _lead(self, bullet: bool, name: str = "") -> str:
        separator = "" if not self.answer.text else "\n" if bullet else " "
        return f"{separator}{'- ' if bullet else ''}{name}"

    def _accept(self, claim: Claim, lead: str, line: str) -> Claim:
        self.answer.claims.append(claim)
        self.answer.text += lead + line
        cited = {citation.source for citation in claim.citations}
        emit(
            ClaimAccepted(
                claim=claim, lead=lead, line=line, sources=[s for s in self.answer.sources if s.n in cited]
            )
        )
        return claim


def with_antecedent(paper: Paper, passage: Passage) -> list[Passage]:
    """A sentence that opens with "It" or "This" needs the one before it."""
    sentences = sentences_of(paper)
    at = sentences.index(passage) if passage in sentences else 0
    return [sentences[at - 1], passage] if at and _NEEDS_ANTECEDENT.match(passage.text) else [passage]


def with_name(paper: Paper, passages: list[Passage], name: str) -> list[Passage]:
    """A written sentence may use the paper's name only if a quote holds it too."""
    if not name or any(squash(name) in squash(passage.text) for passage in passages):
        return passages
    naming = (p for p in [*title_of(paper), *sentences_of(paper)] if squash(name) in squash(p.text))
    return [*passages, *list(naming)[:1]]


def _merged(paper: Paper, passages: list[Passage]) -> list[Passage]:
    """Two neighbouring sentences become one quote, in the place of the better one."""
    merged: list[Passage] = []
    single = set(passages)
    for passage in dict.fromkeys(passages):
        for at, other in enumerate(merged):
            start, end = min(other.start, passage.start), max(other.end, passage.end)
            gap = (paper.abstract or "")[min(other.end, passage.end) : max(other.start, passage.start)]
            if other in single and other.field == passage.field == "abstract" and not gap.strip():
                merged[at] = Passage(start, end, "abstract", (paper.abstract or "")[start:end])
                break
        else:
            merged.append(passage)
    return merged
