"""Decides whether a written sentence may be shown: exact checks first, then entailment."""

import re

from rag.models.registry import Models
from rag.text.names import TOKEN, looks_like_name
from rag.text.numbers import numbers
from rag.text.words import STOPWORDS, content_stems, squash, stemmed, stems, words

_ENTAILED = 0.9
_MOST_NEW_WORDS = 0.5
NEGATION = re.compile(
    r"\b(?:not(?! only| just)|no|never|neither|nor|cannot|fail(?:s|ed)? to)\b|n['’]t\b", re.I
)
_IMPLIED_NEGATION = re.compile(
    r"\b(?:without|lack\w*|absen\w+|unable|fail\w*|eliminat\w+|avoid\w*|rather than|instead of|non\w*)\b"
    r"|-free\b",
    re.I,
)
_HOPE = re.compile(
    r"\b(?:may|might|could|hopes?|hopefully|potential(?:ly)?|aim(?:s|ing)?|expect\w*|plans?|suggest\w*|believe"
    r"|envision|anticipate|pav(?:e|es|ing) the way|promis\w+|future)\b",
    re.IGNORECASE,
)
_SPEAKER = frozenset(stems("authors paper study researchers work method approach"))


def objection(sentence: str, evidence: str, models: Models) -> str | None:
    """Why the evidence does not support the sentence, or None if it does."""
    if reason := literal_objection(sentence, evidence, models):
        return reason
    return None if models.checker.infer(evidence, sentence).entailment >= _ENTAILED else "it is not entailed"


def literal_objection(sentence: str, evidence: str, models: Models) -> str | None:
    if invented := invented_numbers(sentence, evidence):
        return f"the evidence lacks the number {min(invented)}"
    if name := _invented_name(sentence, evidence, models):
        return f"the evidence lacks the name {name}"
    if NEGATION.search(sentence) and not (NEGATION.search(evidence) or _IMPLIED_NEGATION.search(evidence)):
        return "it adds a negation"
    if _drops(NEGATION, sentence, evidence, reach=2) and not _IMPLIED_NEGATION.search(sentence):
        return "it drops a negation"
    if _drops(_HOPE, sentence, evidence, reach=4):
        return "it states a hope as a result"
    said = set(content_stems(sentence)) - _SPEAKER
    if len(said - set(stems(evidence))) >= _MOST_NEW_WORDS * len(said):
        return "too few of its words are in the evidence"
    return None


def invented_numbers(sentence: str, evidence: str) -> set[str]:
    stated = numbers(evidence)
    return numbers(sentence) - stated - {number.rstrip("KMBT") for number in stated}


def _invented_name(sentence: str, evidence: str, models: Models) -> str | None:
    known, squashed = stemmed(evidence), {squash(token) for token in TOKEN.findall(evidence)}
    for token in TOKEN.finditer(sentence):
        name = token[0]
        is_plain_opening = token.start() == 0 and models.embedder.knows(name) and name[1:].islower()
        if not (looks_like_name(name) or name[0].isupper()) or is_plain_opening or name.lower() in STOPWORDS:
            continue
        core = re.sub(r"(?:-[a-z]+)+$|(?<=[A-Z])s$", "", name)  # BERT-based, CNNs
        initials = "".join(word[0] for word in words(evidence))
        is_abbreviation = core.isupper() and core.isalpha() and len(core) <= 3 and core.lower() in initials
        if not (stemmed(core) in known or {squash(core), squash(core) + "s"} & squashed or is_abbreviation):
            return name
    return None


def _drops(qualifier: re.Pattern[str], sentence: str, evidence: str, reach: int) -> bool:
    """Whether the sentence, without such a qualifier, repeats words that the evidence has only under one."""
    if qualifier.search(sentence):
        return False
    said = set(content_stems(sentence))
    for found in qualifier.finditer(evidence):
        scope = re.split(r"[.;,]\s", evidence[found.end() :])[0]
        elsewhere = set(content_stems(evidence[: found.start()] + evidence[found.end() + len(scope) :]))
        governed = set(content_stems(scope)[:reach]) - elsewhere
        if governed and 2 * len(governed & said) > len(governed):
            return True
    return False
