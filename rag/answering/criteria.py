"""What a "which papers…" question demands of a paper."""

import re
from dataclasses import dataclass

from rag.answering.plan import PAPERS, topic_words
from rag.paper import Paper

_ASKING = re.compile(
    r"^(?:how many|number of|count|(?:give me |write )?(?:an? )?overview of|summari[sz]e|list|find|show"
    r"|give|me|all|of|the|which|what(?:['’]?s| is| are)?(?: known| new)?"
    r"|who(?:['’]?s| is)?(?: else)?|is there|are there|out there|there|do (?:i|we|you) (?:have|know)"
    r"|(?:has|does|did) any(?:one|body)?|any(?:thing|one|body)?"
    r"|everything|some|latest|newest|most recent|recent|earliest|oldest|ones?|came out|was published"
    r"|(?:how )?(?:do|does|are|have|did) (?:people|researchers|others|folks|the literature|the research)"
    r"|how (?:can|to|should|might|could|do)(?: (?:i|you|we|one))?|how (?:are|have|did)|tell me about"
    r"|explain|(?:do|did)(?= the)|(?:\w+ )?(?:approaches|ways|methods|techniques|strategies)(?: are there"
    r"| exist| are used)? (?:to|for|of))(?:\s+|$)",
    re.IGNORECASE,
)
_NOUN = re.compile(
    rf"\b(?:{PAPERS}|paper|article|study|^work|^research)\b(?: (?:here|are there|in (?:the|my) library))?",
    re.I,
)
_LINK = re.compile(r"(?:(?:that|which|are|is|were|do|does|say|have|has|there)\s+)*", re.IGNORECASE)
_ABOUT = re.compile(r"(?:on|about|regarding|concerning|related to|in|for|where|in which)\s+", re.IGNORECASE)
_MENTION = (
    r"mention(?:s|ed|ing)?|talk about|refer to|contain(?:s|ing)?(?: the (?:word|term|phrase))?|cite|name"
)
_REMEDY = (
    r"(?:fix|solv|tackl|address|mitigat|reduc|prevent|avoid|correct|remov|eliminat|overcom|combat|counter|alleviat"
    r"|handl|treat|cur)(?:e|es|s|ed|ing)?|deal(?:s|ing)? with|cuts? down(?: on)?"
)
_USE = (
    r"(?:us|employ|appl|adopt|evaluat|test|train|report|analy[sz]|stud|modif|propos|introduc|explor|investigat|examin"
    r"|involv|discuss|cover|tr|work|look|focus)(?:e|es|s|ed|ing|y|ies|ied)?(?: on| with| at)?"
    r"|do|run (?:their )?experiments (?:on|with)|builds? on"
)
_VERBS = re.compile(
    rf"(?:(?:try|tries|aim|attempt) to )?(?:({_MENTION})|({_REMEDY})|{_USE})(?: (?:or|and) (?:{_USE}))?\s+",
    re.I,
)
# What follows gives examples of the criterion, and adds none.
_LOOSENING = re.compile(
    r", (?:as|either|whether|like) |,? (?:such as|e\.g\.,?) | (?:like|[-–—]) (?=.*(?:,| or) )"
)
_PURPOSE = re.compile(r"(.+?) (for|to|around) (.+)")
_REVIEW_TITLE = re.compile(r"\b(?:survey|review|overview|meta-analysis)\b", re.IGNORECASE)
_REVIEWING = re.compile(
    r"\b(?:this|our|first|comprehensive|systematic) (?:\w+ ){0,2}(?:survey|review|overview)\b(?! data)"
    r"|\b(?:we|paper|article) (?:\w+ly )?(?:survey|review)s?\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Criterion:
    """`topics` are alternatives: one of them must hold. `verb` is what a paper must do with it."""

    topics: tuple[str, ...] = ()
    verb: str = ""
    is_mention: bool = False
    is_remedy: bool = False

    @property
    def topic(self) -> str:
        return " or ".join(self.topics)

    def statement(self, topic: str) -> str:
        return f"The authors {self.verb} {topic}." if self.verb else f"This paper is about {topic}."


def read_criterion(question: str) -> Criterion:
    """Without topics, if the question asks for every paper that passes the filters."""
    if not topic_words(question):
        return Criterion()
    text = re.sub(r"(?:,? and which(?: ones| are they)?)?[\s?.!]*$", "", question.strip())
    while asking := _ASKING.match(text):
        text = text[asking.end() :]
    before = ""
    if noun := _NOUN.search(text):
        before, text = text[: noun.start()].strip(), text[noun.end() :].strip()
    text = _LINK.sub("", f"{text} ", count=1).strip()
    about, verbs = _ABOUT.match(text), _VERBS.match(text)
    if verbs:
        verb, text = verbs[0].strip(), text[verbs.end() :]
    else:
        verb, text = "", text[about.end() :] if about else text
    topic = " ".join(filter(None, (before, text if topic_words(text) else ""))).replace('"', "")
    return Criterion(
        _alternatives(topic or question), verb, bool(verbs and verbs[1]), bool(verbs and verbs[2])
    )


def wants_reviews(topic: str) -> bool:
    return bool(re.match(r"(?:literature )?(?:survey|review)s?(?:$| (?:on|of|about) )", topic, re.IGNORECASE))


def is_review(paper: Paper) -> bool:
    """By its own account. A paper that merely uses survey data is not one."""
    return bool(_REVIEW_TITLE.search(paper.title or "") or _REVIEWING.search(paper.abstract or ""))


def _alternatives(topic: str) -> tuple[str, ...]:
    topic = re.sub(r" \([^)]*\)", "", topic)  # A gloss, which the acronyms of the library replace.
    topic, *contrast = re.split(r"(?= (?:instead of|rather than|without) )", _LOOSENING.split(topic)[0])
    parts = [part for part in re.split(r",? or | / ", topic) if part.strip()]
    return tuple(part + "".join(contrast) for part in (_completed(*parts) if len(parts) == 2 else parts[:4]))


def _completed(first: str, second: str) -> list[str]:
    """Each of two alternatives with the words that they share. By itself, one would admit far too much."""
    opening, ending = _PURPOSE.fullmatch(first), _PURPOSE.fullmatch(second)
    if ending and not opening and len(ending[1].split()) <= 2:  # "vans or bikes for delivery"
        first, second = _completed(first, ending[1])
        return [f"{part} {ending[2]} {ending[3]}" for part in (first, second)]
    if opening and not ending and max(len(opening[3].split()), len(second.split())) <= 2:
        return [first, f"{opening[1]} {opening[2]} {second}"]  # "drones for mapping or rescue"
    if " " in first and " " not in second and first[-1] == second[-1] == "s":  # "sorting letters or parcels"
        return [first, f"{first.rpartition(' ')[0]} {second}"]
    return [first, second]
