"""Decides what kind of question this is, and which papers and filters it names."""

import itertools
import re
from dataclasses import dataclass, field, replace
from typing import Literal

from rag.answer import Filters
from rag.answering.asked import read_question, split_description
from rag.answering.constraints import take_authors, take_dates
from rag.periods import first_day, last_day
from rag.retrieval.naming import Mention, mentions
from rag.retrieval.search import Searcher

Kind = Literal["fact", "record", "compare", "list", "count", "latest", "overview"]

PAPERS = r"(?:papers|articles|studies|works|publications|preprints|abstracts)"
_PAPER = r"(?:paper|article|study|work|publication|preprint)"
_LITERATURE = rf"(?:{PAPERS}|work|research|literature)"
_ROUNDABOUT = [
    (r"^(?:(?:please|hey|hi|ok|so|(?:can|could) you(?: tell me)?)\b\W*)+(?=\w)", ""),
    (r"^i(?: want to know|(?:['’]d| would) like to know| wonder|(?:['’]?m| am| was) wondering)\W+(?=\w)", ""),
    (
        r"^(?:i(?:['’]?m| am) )?(?:looking for|searching for|interested in|i need|i want) (?:some |any )?"
        rf"{_LITERATURE}\b",
        "papers",
    ),
    (
        rf"^what (?:{_LITERATURE}|results|evidence|findings) (?:(?:is|are) there|exists?|do (?:i|we|you) have"
        r"|has been done) (?=(?:on|about|regarding) )",
        "papers ",
    ),
    (r"(?<=[.?!]) (?:what(?:['’]s| is) (?:out )?there|anything|any (?:ideas|pointers)|thanks)\W*$", ""),
]
_RECORD = re.compile(
    r"\bwho (?:wrote|authored|published|(?:is|are|was|were) behind)\b|\bwho\b.*\bauthors?\b"
    r"|\b(?:first|last|lead|senior|many) authors?\b|^(?:and )?(?:the |its )?authors?(?: list)?(?: of\b"
    r"|\W*$)|(?<!the) authors\W*$"
    r"|^(?:and )?(?:when|what year|which year|what date|where)\b.*\b(?:out|published|posted|released"
    r"|submitted|appear|written)\W*$"
    r"|\b(?:publication|release) (?:date|year)\b|\b(?:doi|arxiv id|venue|link|url)(?: of| for| to|\W*$)"
    r"|\b(?:what|which) (?:journal|venue|conference)\b|\bwhat(?:['’]s| is) (?:its|the) title\b",
    re.IGNORECASE,
)
_COUNT = re.compile(
    rf"\b(?:how many|number of|count(?: the)?) (?:\S+ ){{0,2}}?(?:{PAPERS}|of them|of these)\b", re.I
)
_LATEST = re.compile(
    rf"\b(?:latest|newest|most recent|earliest|oldest)\b(?= (?:\S+ ){{0,3}}?(?:{_PAPER}|{PAPERS}|on|in"
    r"|about)\b)"
    r"|^what['’]?s new\b",
    re.IGNORECASE,
)
_OVERVIEW = re.compile(
    rf"^(?:how|what) (?:do|are|have|did) (?:people|researchers|others|folks|(?:the |these )?{PAPERS})\b"
    r"|^what (?:is|['’]s) known\b|^what does the (?:literature|research)\b|^what do we know\b"
    r"|^(?:give me |write )?(?:an? )?overview\b|^summari[sz]e (?:the )?(?:work|research|literature|papers)\b"
    r"|^(?:what (?:are )?(?:the |some )?)?(?:\w+ )?(?:approaches|ways|methods|techniques|strategies) "
    r"(?:(?:are there|exist|are used) )?(?:to|for|of)\b",
    re.IGNORECASE,
)
_LIST = re.compile(
    rf"\b{PAPERS}\b|^(?:list|find|show)\b|^(?:is there |are there |do (?:i|we|you) have )?any(?:thing|one"
    r"|body)?\b"
    r"|^(?:is|are) there\b|^(?:has|does|did) any(?:one|body|\b)|^what(?:['’]?s| is) (?:there|out there"
    r"|in the library)\b"
    r"|^what (?:came out|was published|appeared|do (?:i|we|you) have)\b|^who (?:else )?(?:\w+s|has \w+"
    r"|is \w+ing|used|tried)\b(?<!\bis)(?<!\bwas)"
    rf"|^(?:which|what) (?:{_PAPER}|ones?|of (?:them|these|those))\b|^(?:work|research|everything) (?:on"
    r"|about)\b",
    re.IGNORECASE,
)
_GENERAL = re.compile(
    r"how (?:can|to|should|might|could|do (?:i|you|we))\b|tell me about|explain"
    r"|what(?:['’]?s| is| are) (?!the\b)\S+(?: \S+){0,3}$",
    re.IGNORECASE,
)
_BETWEEN_COMPARED = re.compile(
    r"(?:['’]s)?(?: paper)?\W*(?:vs|versus|and|or|&|,|/|against|(?:compared?s?|differs?|different|better"
    r"|worse)"
    r" (?:to|with|from|than)|with|to)\W*(?:the )?",
    re.IGNORECASE,
)
_VERSUS = re.compile(r" (?:vs\.?|versus) |(?<=paper) (?:and|with|to) (?=the )", re.IGNORECASE)


@dataclass
class Plan:
    """`question` is without the filters' words. `subjects` are the papers that it names or follows up on."""

    kind: Kind
    question: str
    filters: Filters
    allowed: set[int] | None
    subjects: list[Mention] = field(default_factory=list)
    sides: list[str] = field(default_factory=list)
    mended: dict[str, str] = field(default_factory=dict)


def make_plan(question: str, given: Filters, searcher: Searcher) -> Plan:
    catalog = searcher.catalog
    question, authors = take_authors(_plainly(question), catalog, searcher.lexicon)
    typed, question = question, searcher.lexicon.mend(question)
    mended = {old: new for old, new in zip(typed.split(), question.split(), strict=True) if old != new}
    kind, period = _kind(question), Filters()
    undated, stated = take_dates(question, catalog)
    asks_only_for_filters = (authors or undated != question) and not topic_words(undated)
    if kind == "fact" and asks_only_for_filters:
        kind = "list"
    if kind not in ("fact", "record") or re.search(r"\d{4} (?:\S+ )?paper|paper from", question):
        question, period = undated, stated  # In a question on a fact, a year is usually part of the fact.
    filters = Filters(
        since=max(filter(None, (given.since, period.since)), key=first_day, default=None),
        until=min(filter(None, (given.until, period.until)), key=last_day, default=None),
        authors=[*given.authors, *authors],
    )
    plan = Plan(kind, question, filters, catalog.allowed(filters), mended=mended)
    if kind in ("fact", "record") or (
        kind == "list" and re.search(r"\b(?:compare|differ|vs)", question, re.I)
    ):
        named = mentions(question, searcher, plan.allowed)
        _find_subjects(
            plan, [m for m in named if m.is_coined or not _names_unknown(question[: m.start], searcher)]
        )
    return plan


def _plainly(question: str) -> str:
    question = " ".join(question.split())
    for roundabout, plain in _ROUNDABOUT:
        question = re.sub(roundabout, plain, question, flags=re.IGNORECASE)
    return question


def _names_unknown(text: str, searcher: Searcher) -> bool:
    """In "what does X do to Y?", a paper that uses Y is not the subject if no paper knows X."""
    return any(term.is_name and not term.papers for term in searcher.lexicon.terms(text))


def _kind(question: str) -> Kind:
    patterns: dict[Kind, re.Pattern[str]] = {
        "count": _COUNT, "record": _RECORD, "latest": _LATEST, "overview": _OVERVIEW, "list": _LIST,
    }  # fmt: skip
    return next((kind for kind, pattern in patterns.items() if pattern.search(question)), "fact")


def topic_words(question: str) -> list[str]:
    """What is left of a request for papers, once the words of asking are gone."""
    asking = (
        rf"{PAPERS}|{_PAPER}|which|what|whats|how|many|anything|everything|any|all|list|show|find|give|me|the|a|of|in"
        r"|here|there|is|are|was|were|do|does|did|has|have|had|and|ones?|came|come|out|published?|posted|written"
        r"|write|wrote|appeared|library|my|this|i|we|you|they|them|s|latest|newest|most|recent|new|earliest|oldest"
        r"|by|from|on|total|number|count|authored|co|together|with|got"
    )
    return [word for word in re.findall(r"\w+", question) if not re.fullmatch(asking, word, re.IGNORECASE)]


def _find_subjects(plan: Plan, named: list[Mention]) -> None:
    compared: list[Mention] = []
    for first, second in itertools.pairwise(named):
        joins = _BETWEEN_COMPARED.fullmatch(plan.question[first.end : second.start])
        if joins and first.row != second.row and first in (compared[-1:] or [first]):
            compared = [*(compared or [first]), second]
    coined = [mention for mention in named if mention.is_coined]
    if not compared and re.search(r"\b(?:compare|differ\w*|vs|versus|each|both)\b", plan.question, re.I):
        compared = list({mention.row: mention for mention in coined}.values())
    if len(compared) > 1:
        plan.kind, plan.subjects = "record" if plan.kind == "record" else "compare", compared
    elif len(sides := _VERSUS.split(plan.question)) > 1 and len(re.findall(r"\bpaper\b", plan.question)) > 1:
        plan.kind, plan.sides = "compare", sides
    elif plan.kind != "list":
        description = split_description(plan.question)[0]
        # A word that only one paper uses does not outweigh a description of another.
        unique = [
            m
            for m in named
            if not description or re.fullmatch(rf"\w+ {re.escape(m.name)} (?:\S+ )?\w+", description)
        ]
        plan.subjects = coined[:1] or unique[:1]


def widen(plan: Plan) -> Plan:
    """A bare topic asks for a list, and a general question on no paper in particular for an overview."""
    if plan.kind != "fact" or plan.subjects or plan.filters.authors or split_description(plan.question)[0]:
        return plan
    if _GENERAL.match(plan.question):
        return replace(plan, kind="overview")
    is_question = re.search(r"\b(?:what|which|who)\b", plan.question, re.IGNORECASE)
    is_topic = not is_question and read_question(plan.question).wanted == "thing"
    return replace(plan, kind="list") if is_topic else plan
