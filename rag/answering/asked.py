"""What a question about one paper asks for: a count of what, the name of what, or an explanation."""

import re
from dataclasses import dataclass
from typing import Literal

Wanted = Literal["count", "amount", "thing", "explanation", "summary"]

_WH = r"(?:what|which|how|why|who|where|when|by how|by what)"
_AUXILIARY = r"(?:do|does|did|is|are|was|were|has|have|had|can|could|will|would|should)"
_PAPER = r"(?:paper|study|work|one|article|preprint)"
_AFTER_PAUSE = re.compile(
    rf"(.{{12,}}?)(?:\s[-–—]+|[,:;.?])\s+(?:and |so )?((?:{_WH}|{_AUXILIARY})\b.*)", re.I
)
_INSIDE = re.compile(
    rf"\b(?:the|that|this) (?:(?:{_PAPER}|benchmark|method|model|dataset|system|framework) "
    r"(?:on|about|that|where|which|for|with|\w+ing)\b.+?(?= (?:use|find|report|get|show|propose"
    r"|achieve)\W*$|\W*$)"
    rf"|(?:(?!the |that |{_AUXILIARY} )\S+ ){{1,7}}?(?:paper|study|article|preprint)\b)",
    re.IGNORECASE,
)
_MEASURES = frozenset(
    """accuracy amount budget coefficient concentration cost count dose duration error fraction gain
    improvement incidence increase latency length number percent percentage precision prevalence price
    proportion rank rate ratio recall reduction return saving score size speed speedup temperature threshold
    throughput time value""".split()
)
_SUMMARY = re.compile(
    r"(?:(?:and )?what(?:['’]?s| is| are| was)|tell me (?:more )?about|explain|describe|summari[sz]e"
    r"|(?:and|what about)|)"
    r"\s*(?:the )?@(?: paper)?(?: \(\w+\))?(?: about)?|what (?:does|did|do) @ (?:do|propose|find|show|say)"
    r"|how does @ work"
    r"|(?:(?:give me |write )?(?:an? )?(?:\w+ )?(?:summary|gist|tl;?dr) of|summari[sz]e)"
    r" (?:the )?@(?:[:,].*)?"
    r"|tell me more|what(?:['’]s| is) the (?:main |key )?(?:idea|contribution)(?: (?:of|in|behind) @)?",
    re.IGNORECASE,
)
_END_OF_FOCUS = re.compile(
    rf"\s(?:{_AUXILIARY}|@|they|it|in|on|of|for|from|to|with|at|per|over|that|vs)(?:\s|$|['’])|\s\w+ed\s|[,?]",
    re.I,
)
SUBJECT = "@"


@dataclass(frozen=True)
class Asked:
    """`focus` is the thing wanted: "patients" in "how many patients…". A "why" or a statement `presumes`."""

    wanted: Wanted
    focus: str = ""
    presumes: bool = False


def split_description(question: str) -> tuple[str, str]:
    """(words that describe a paper, the question with SUBJECT in their place)."""
    paused = _AFTER_PAUSE.fullmatch(question)
    if paused and not re.match(rf"{_WH}\b", question, re.IGNORECASE):
        return paused[1], paused[2]
    if inside := _INSIDE.search(question):
        return inside[0], question[: inside.start()] + SUBJECT + question[inside.end() :]
    return "", question


def read_question(question: str) -> Asked:
    """The question has SUBJECT where it names its paper."""
    text = question.strip(" ?.!")
    if not text or _SUMMARY.fullmatch(text):
        return Asked("summary")
    paused = _AFTER_PAUSE.fullmatch(text)
    states = paused and not re.match(rf"{_WH}\b", text, re.I) and re.search(rf"{SUBJECT} \w+ \w+", paused[1])
    if states or re.search(r"\b(?:why|how come)\b", text, re.IGNORECASE):
        return Asked("explanation", presumes=True)
    if re.search(r"\bhow many (?:fewer|less|more|times)\b", text, re.IGNORECASE):
        return Asked("amount")
    if counted := re.search(r"\b(?:how many|number of) (.+)", text, re.IGNORECASE):
        return Asked("count", _phrase(counted[1]))
    if amount := re.search(r"\bhow (?:much|big|large|small|long|often|fast|high|old)\b(.*)", text, re.I):
        return Asked("amount", _phrase(amount[1]))
    if re.search(rf"\bwhat {_AUXILIARY} .*\b(?:score|cost|get|reach|achieve)\b", text, re.IGNORECASE):
        return Asked("amount")
    if reached := re.search(
        rf"\bwhat (.+?) {_AUXILIARY} .*\b(?:get|reach|achieve|attain)(?:\b on\b|$)", text, re.I
    ):
        return Asked("amount", reached[1])
    if re.search(rf"^{_AUXILIARY}\b|\b(?:how|when|where|who)\b|\bwhat (?:do|does|did)\b", text, re.I):
        return Asked("explanation")
    named = re.search(
        r"\b(?:what|which)(?:['’]?s| is| are| was| were)? (?:the |its |their )?(.+)", text, re.I
    )
    focus = _phrase(
        named[1] if named else re.sub(rf"^(?:and )?(?:the |its )?(?:{SUBJECT}(?:['’]s)? )?", "", text)
    )
    words = {word.removesuffix("s") for word in re.findall(r"\w+", focus.lower())[-1:]}
    return Asked("amount" if words & _MEASURES else "thing", focus)


def _phrase(text: str) -> str:
    return _END_OF_FOCUS.split(f" {text.strip()} ")[0].strip()
