"""Resolves a follow-up against the papers that earlier answers cited."""

import re
from dataclasses import dataclass, replace

from rag.answering.asked import split_description
from rag.answering.plan import Plan
from rag.paper import full_text
from rag.retrieval.naming import Mention
from rag.retrieval.search import Searcher
from rag.retrieval.terms import coverage

_PLACES = {"first": 0, "former": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "fourth": 3,
           "fifth": 4, "last": -1, "latter": -1}  # fmt: skip
_ORDINAL = re.compile(
    rf"\bthe ({'|'.join(_PLACES)}|other)(?: one\b| paper\b| study\b|(?<=former)|(?<=latter)|(?=\W*$))"
    r"|(?:\bpaper |\bnumber |#|\[)(\d\d?)\b\]?",
    re.IGNORECASE,
)
_PRONOUN = re.compile(
    r"\b(?:(?:this|that|the) (?:paper|one|method|study|work)|its?|they|their|them|there)\b", re.I
)
_ELLIPSIS = re.compile(r"(?:(?:and|what about|how about)\b\W*)+", re.IGNORECASE)
_AMONG = re.compile(r"\b(?:of|among) (?:them|these|those)\b|\b(?:these|those) papers\b", re.IGNORECASE)
_PLURAL = re.compile(r"\b(?:both|each|the two|they (?:differ|compare)|compare them)\b", re.IGNORECASE)
_SHORT_QUESTION = 4
_SUBJECT = "it"


@dataclass
class Turn:
    """An earlier question, and the papers that its answer was about."""

    plan: Plan
    rows: list[int]


def follow(plan: Plan, turns: list[Turn], searcher: Searcher) -> Plan:
    """The plan as it is, if the question stands by itself."""
    if not turns or not turns[-1].rows:
        return plan
    last, question = turns[-1], plan.question
    ellipsis = _ELLIPSIS.match(question)
    if _AMONG.search(question) and plan.kind != "fact":
        among = set(last.rows) if plan.allowed is None else plan.allowed & set(last.rows)
        return replace(plan, question=_AMONG.sub("papers", question), allowed=among)
    if plan.kind not in ("fact", "record"):
        return plan
    ordinal = _ORDINAL.search(question)
    row = _counted(ordinal, turns) if ordinal else None
    if ordinal and row:
        plan = replace(plan, subjects=[Mention(*ordinal.span(), _SUBJECT, row, False)])
    elif plan.subjects and not _is_object(plan, last, searcher):
        pass
    elif split_description(question)[0] or not (ellipsis or _is_dependent(question, last, searcher)):
        return plan
    else:
        return _about_the_same(plan, last, ellipsis.end() if ellipsis else 0)
    subject = plan.subjects[0]
    rest = question[ellipsis.end() if ellipsis else 0 : subject.start] + question[subject.end :]
    if re.search(r"\w", rest) or not last.plan.subjects or last.plan.kind == "compare":
        return plan
    # Only another paper was named, so the question is the last one again.
    return replace(last.plan, subjects=[replace(last.plan.subjects[0], name=subject.name, row=subject.row)])


def _counted(ordinal: re.Match[str], turns: list[Turn]) -> int | None:
    rows = next((turn.rows for turn in reversed(turns) if len(turn.rows) > 1), turns[-1].rows)
    if (ordinal[1] or "").lower() == "other":
        return next((row for row in reversed(rows) if [row] != turns[-1].rows), None)
    place = int(ordinal[2]) - 1 if ordinal[2] else _PLACES[ordinal[1].lower()]
    return rows[place] if place < len(rows) else None


def _is_object(plan: Plan, last: Turn, searcher: Searcher) -> bool:
    """In "what did it score on X?", X is not the new subject, even if some paper coined it."""
    subject = plan.subjects[0]
    before = plan.question[: subject.start]
    return subject.row not in last.rows and bool(
        _PRONOUN.search(before)
        or re.fullmatch(r"(?:and|what about|how about) (?:on|with|for|in) ", before, re.I)
    )


def _is_dependent(question: str, last: Turn, searcher: Searcher) -> bool:
    if _PRONOUN.search(question) or _PLURAL.search(question):
        return True
    terms = searcher.lexicon.terms(question)
    text = " ".join(map(full_text, searcher.catalog.papers(last.rows[:1]).values()))
    names = [term for term in terms if term.is_name]
    is_definition = re.match(r"(?:what(?:['’]s| is| are)|tell me about|explain) (?!the\b)", question, re.I)
    if is_definition or coverage(names, text) < 1:
        return False
    return len(terms) <= _SHORT_QUESTION or coverage(terms, text) > 0.6


def _about_the_same(plan: Plan, last: Turn, start: int) -> Plan:
    question = plan.question[start:]
    if start and re.match(r"(?:with|without|on|for|in|at|after|using)\b", question, re.IGNORECASE):
        earlier = last.plan.question.rstrip("?. ")
        if question.split()[0] in earlier.split():  # "and on B?" takes the place of "on A".
            earlier = earlier.rpartition(f" {question.split()[0]} ")[0]
        question = f"{earlier} {question}"
    several = len(last.rows) > 1 and (
        _PLURAL.search(question) or re.search(r"\b(?:they|their)\b", question, re.I)
    )
    pronoun = re.search(r"\b(?:(?:this|that) (?:paper|one|method)|it)\b", question, re.IGNORECASE)
    is_subject = pronoun and not re.search(r"\b(?:on|in|of|to|with|for) $", question[: pronoun.start()])
    span = pronoun.span() if pronoun and is_subject else (0, 0)
    subjects = [Mention(*span, _SUBJECT, row, False) for row in last.rows[: 6 if several else 1]]
    kind = "compare" if several and plan.kind == "fact" else plan.kind
    return replace(plan, kind=kind, question=question, subjects=subjects)
