"""Judges each claim of an answer against what it cites."""

import re

from pydantic import BaseModel

from rag.answer import Answer, Claim, Source
from rag.answering.check import NEGATION, invented_numbers
from rag.answering.verdict import judge, nearest_passages
from rag.evaluation.shown import LONGEST_QUOTE, MARKER, names_of, unclaimed
from rag.models.registry import Models
from rag.paper import web_link
from rag.retrieval.passages import joined
from rag.text.sentences import split_sentences
from rag.text.words import content_stems, stems, wording

_RECORD_WORDING = set(stems("first last author library paper dated doi appeared title mentioning et al"))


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
    claims = [*answer.claims, *unclaimed(answer)]
    return [_judge_claim(claim, sources, f"{question} {answer.filters!r}", models) for claim in claims]


def judge_text(text: str, kind: str, evidence: str, models: Models) -> Judged:
    invented = sorted(invented_numbers(text, evidence))
    verdict: str = judge(text, evidence, models).verdict if text and evidence else "no evidence"
    if invented and verdict == "supported":
        verdict = "invented number"
    return Judged(text=text, kind=kind, evidence=evidence, verdict=verdict, invented=invented)


def _judge_claim(claim: Claim, sources: dict[int, Source], question: str, models: Models) -> Judged:
    """A claim's kind is taken from its words: a copy is quoted, and an altered quote is written."""
    text, pieces = MARKER.sub("", claim.text), list[tuple[bool, int, str]]()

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
        field = citation.field or ("title" if quote in (source.title or "") else "abstract")
        stored, start = getattr(source, field) or "", citation.start
        if quote not in stored or (start is not None and stored[start : citation.end] != quote):
            return failed("the quote is not in its source")
        if len(split_sentences(quote)) > LONGEST_QUOTE:
            return failed("the quote is longer than three sentences")
        pieces.append((field != "title", start or 0, quote if quote[-1] in ".?!" else f"{quote}."))
    evidence = MARKER.sub("", " ".join(piece for _, _, piece in sorted(set(pieces))))
    if wording(text).strip() and wording(text) in wording(evidence):
        return _judge_copy(text, evidence, [sources[citation.source] for citation in claim.citations], models)
    return judge_text(text, "written", evidence, models)


def _judge_copy(text: str, evidence: str, sources: list[Source], models: Models) -> Judged:
    """Part of a sentence may say the opposite of it, and so is judged against the whole."""
    fields = (MARKER.sub("", field or "") for source in sources for field in (source.title, source.abstract))
    sentences = {wording(sentence): sentence for field in fields for sentence in split_sentences(field)}
    if all(wording(sentence) in sentences for sentence in split_sentences(text)):
        return Judged(text=text, kind="quoted", evidence=evidence, verdict="supported")
    around = " ".join(sentence for said, sentence in sentences.items() if wording(text) in said)
    return judge_text(text, "quoted", around or evidence, models)


def _judge_record(text: str, sources: list[Source], question: str) -> Judged:
    """Every word must come from the cited records. A count of papers may also repeat its question."""
    records = "; ".join(
        " ".join(filter(None, (*names_of(s), *s.authors, s.date, s.venue, s.doi, web_link(s))))
        for s in sources
    )
    uncounted = re.sub(r"[\d,]+ (?=papers?\b|authors?\b)", "", text)
    known = f"{records} {question}" if re.search(r"\d papers?\b", text) else records
    said = content_stems(uncounted) + stems(" ".join(NEGATION.findall(text)))
    is_true = set(said) <= set(stems(known)) | _RECORD_WORDING
    return Judged(
        text=text, kind="record", evidence=records, verdict="supported" if is_true else "not in the record"
    )
