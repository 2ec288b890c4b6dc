"""Reads an answer's text as its reader does, apart from the claims that come with it."""

import re

from rag.answer import Answer, Claim
from rag.answering.check import NEGATION
from rag.paper import Paper, display_title
from rag.text.names import own_names
from rag.text.sentences import sentence_spans, split_sentences
from rag.text.words import WORD_OR_DECIMAL, content_stems, wording

LONGEST_QUOTE = 3
WORDS_A_PAPER = 80
MARKER = re.compile(r"\[\d+(?: ?[,–-] ?\d+)*\]")


def names_of(paper: Paper) -> list[str]:
    return [display_title(paper), *(name.text for name in own_names(paper))]


def unclaimed(answer: Answer) -> list[Claim]:
    """Sentences that say more than the claims and the papers' names. A reworded claim keeps its citations."""
    known = [MARKER.sub("", claim.text) for claim in answer.claims]
    known += [name for source in answer.sources for name in names_of(source)]
    lines = (re.sub(r"^\W*\d+[.)] ", "", line) for line in MARKER.sub("", answer.text).splitlines())
    text = "\n".join(" ".join(line.split()) for line in lines)
    rest, sentences = _without(known, text), list[str]()
    for line in re.finditer(".+", text):
        for start, end in sentence_spans(line[0]):
            left = rest[line.start() :][start:end]
            if content_stems(left) or NEGATION.search(left):
                sentences.append(line[0][start:end])
    return [_as_claim(sentence, answer.claims) for sentence in sentences]


def pasted_abstracts(answer: Answer) -> int:
    """An abstract that is too long for a quote and for an answer, and is shown whole."""
    shown = wording(MARKER.sub("", " ".join([answer.text, *(claim.text for claim in answer.claims)])))
    abstracts = [MARKER.sub("", source.abstract or "") for source in answer.sources]
    long = [split_sentences(abstract) for abstract in abstracts if len(abstract.split()) > WORDS_A_PAPER]
    return sum(
        len(sentences) > LONGEST_QUOTE and all(wording(sentence) in shown for sentence in sentences)
        for sentences in long
    )


def _without(phrases: list[str], text: str) -> str:
    """With blanks in their place, whatever their case and punctuation."""
    for phrase in sorted(phrases, key=len, reverse=True):
        if tokens := WORD_OR_DECIMAL.findall(phrase):
            pattern = r"\b" + r"\W+".join(map(re.escape, tokens)) + r"\b"
            text = re.sub(pattern, lambda found: " " * len(found[0]), text, flags=re.IGNORECASE)
    return text


def _as_claim(sentence: str, claims: list[Claim]) -> Claim:
    said = set(content_stems(sentence))
    reworded = [claim for claim in claims if 2 * len(said & set(content_stems(claim.text))) >= len(said)]
    return Claim(text=sentence, citations=[citation for claim in reworded for citation in claim.citations])
