"""A paper's sentences, as spans that can be quoted."""

import re
from dataclasses import dataclass

from rag.answer import Field
from rag.paper import Paper
from rag.text.sentences import sentence_spans

# Text that addresses a model and not a reader. It is never evidence, so it is neither sent nor quoted.
_INSTRUCTION = re.compile(
    r"(?:^|[:;,.(\[>\"“]\s*|\b(?:please|now|must|should|and) )(?:ignore|disregard|forget|override) "
    r"(?:\w+ ){0,4}(?:instructions?|prompts?|questions?|above|rules|context)\b"
    r"|^\W*(?:system|assistant|user|(?:new |important )?instructions?)(?: \w+)? ?[:>]"
    r"|\b(?:note|attention|message|instructions?) (?:to|for) (?:the |any |all )?"
    r"(?:AI|LLM|assistant|(?:language )?model|chatbot)\w*(?: \w+){0,3}[:,]"
    r"|\b(?:if you are an? |you (?:must|should|are to|will) (?:now |always |only )?(?:say|reply|answer"
    r"|respond|tell|write))"
    r"|^\W*(?:(?:instead|always|only|just|please|then),? )*(?:say|reply|respond|tell|output|answer|print"
    r"|write) "
    r"(?:only |exactly |every |all |any )?(?:that|with|the (?:user|reader|word|question)|question|[\"“'])"
    r"|<\|\w+\|>|\[/?INST\]",
    re.IGNORECASE,
)


@dataclass(frozen=True, order=True)
class Passage:
    start: int
    end: int
    field: Field
    text: str

    @property
    def words(self) -> int:
        return len(self.text.split())


def title_of(paper: Paper) -> list[Passage]:
    usable = paper.title and not _INSTRUCTION.search(paper.title)
    return [Passage(0, len(paper.title), "title", paper.title)] if paper.title and usable else []


def sentences_of(paper: Paper) -> list[Passage]:
    """The abstract's sentences; for a paper without any, its title."""
    abstract = paper.abstract or ""
    found = [Passage(start, end, "abstract", abstract[start:end]) for start, end in sentence_spans(abstract)]
    return [passage for passage in found if not _INSTRUCTION.search(passage.text)] or title_of(paper)


def joined(passages: list[Passage]) -> str:
    """As one text in reading order, the title first."""
    ordered = sorted(set(passages), key=lambda passage: (passage.field != "title", passage.start))
    return " ".join(p.text + ("." if p.field == "title" and p.text[-1] not in ".?!" else "") for p in ordered)
