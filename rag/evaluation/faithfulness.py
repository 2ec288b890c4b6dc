"""Judges each claim of an answer against what it cites."""

import re

from pydantic import BaseModel

from rag.answer import Answer, Claim, Source
from rag.answering.check import invented_numbers
from rag.answering.verdict import judge, nearest_passages
from rag.models.registry import Models
from rag.paper import display_title, web_link
from rag.retrieval.passages import joined
from rag.text.sentences import split_sentences
from rag.text.words import content_stems, squash, stems

_LONGEST_QUOTE = 3
_RECORD_WORDING = set(stems("first last author library paper dated doi appeared title mentioning et al"))
_MARKER = re.compile(r"\[\d+(?:, ?\d+)*\]")


class Judged(BaseModel):
    text: str
    kind: str
    evidence: str
    verdict: str
    invented: list[str] = []

    @property
    def is_supported(self) -> bool:
        return self.verdict == "supported"


def judge_answer(answer: Answer, question: str, models: Models) -> list[Judged]:
    if answer.status != "answered":
        return []
    sources = {source.n: source for source in answer.sources}
    claims = [*answer.claims, *_unclaimed(answer)]
    return [_judge_claim(claim, sources, f"{question} {answer.filters!r}", models) for claim in claims]


def judge_text(text: str, kind: str, evidence: str, models: Models) -> Judged:
    invented = sorted(invented_numbers(text, evidence))
    verdict: str = judge(text, evidence, models).verdict if evidence else "no evidence"
    if invented and verdict == "supported":
        verdict = "invented number"
    return Judged(text=text, kind=kind, evidence=evidence, verdict=verdict, invented=invented)


def _unclaimed(answer: Answer) -> list[Claim]:
    """Sentences of the text that no claim or title accounts for. They count as uncited claims."""
    known = [claim.text for claim in answer.claims] + [display_title(source) for source in answer.sources]
    accounted = set(stems(" ".join(known)))
    sentences = [s for line in _MARKER.sub("", answer.text).splitlines() for s in split_sentences(line)]
    return [
        Claim(text=s) for s in sentences if 2 * len(set(content_stems(s)) - accounted) > len(content_stems(s))
    ]


def _judge_claim(claim: Claim, sources: dict[int, Source], question: str, models: Models) -> Judged:
    text, pieces = _MARKER.sub("", claim.text), list[tuple[bool, int, str]]()

    def failed(verdict: str) -> Judged:
        return Judged(text=text, kind=claim.kind, evidence="", verdict=verdict)

    if any(citation.source not in sources for citation in claim.citations):
        return failed("cites a source that is not listed")
    if claim.kind == "record" and claim.citations:
        return _judge_record(text, [sources[citation.source] for citation in claim.citations], question)
    for citation in claim.citations:
        source, quote = sources[citation.source], citation.quote
        if not quote:
            pieces.append((True, 0, joined(nearest_passages(text, source, models))))
            continue
        stored = getattr(source, citation.field or "abstract") or ""
        if quote not in stored or (
            citation.start is not None and stored[citation.start : citation.end] != quote
        ):
            return failed("the quote is not in its source")
        if len(split_sentences(quote)) > _LONGEST_QUOTE:
            return failed("the quote is longer than three sentences")
        pieces.append(
            (citation.field != "title", citation.start or 0, quote if quote[-1] in ".?!" else f"{quote}.")
        )
    evidence = " ".join(piece for _, _, piece in sorted(set(pieces)))
    if claim.kind == "quoted" and squash(text) and squash(text) in squash(evidence):
        return Judged(text=text, kind="quoted", evidence=evidence, verdict="supported")
    return judge_text(text, "written", evidence, models)


def _judge_record(text: str, sources: list[Source], question: str) -> Judged:
    """Every word must come from the cited records or the question, but for a count."""
    records = "; ".join(
        " ".join(filter(None, (display_title(s), *s.authors, s.date, s.venue, s.doi, web_link(s))))
        for s in sources
    )
    known = set(stems(f"{records} {question}"))
    uncounted = re.sub(r"[\d,]+ (?=papers?\b|authors?\b)", "", text)
    is_true = set(content_stems(uncounted)) <= known | _RECORD_WORDING or any(
        text in (s.abstract or "") for s in sources
    )
    return Judged(
        text=text, kind="record", evidence=records, verdict="supported" if is_true else "not in the record"
    )
