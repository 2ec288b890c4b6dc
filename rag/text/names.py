"""What a paper calls things: the acronyms that it defines and the names that it coins."""

import re
from typing import NamedTuple

from rag.paper import Paper
from rag.text.sentences import split_sentences
from rag.text.words import STOPWORDS, squash

TOKEN = re.compile(r"[^\W_]+(?:(?:[-&+]|\.(?=\d)|(?<=\d),(?=\d{3}))[^\W_]+)*\+*")
_BRACKETED = re.compile(r" \(([A-Za-z][\w&+-]{1,15})(?:[,;][^()]{0,40})?\)")
_NAME = r"(?:Dr\.? )?[A-Za-z][\w&+]*(?:(?:-|\.(?=\d))[\w+]+)*"
_MAKING = "propos|introduc|present|develop|releas|design|construct|buil|creat|contribut"
_CALLING = "called|named|termed|dubbed|coined|we call|referred to as"
_COINING_VERB = re.compile(f"{_MAKING}|{_CALLING}")  # Much quicker to look for than the whole phrase.
_COINING = re.compile(
    rf"\b(?:(?:[Ww]e|paper|work|study|report|and) (?:\w+ ){{0,2}}?(?:{_MAKING})\w*|{_CALLING})\b"
)
OWN_WORK = re.compile(r"\b(?:we|our|this (?:\w+ )?(?:paper|work|study|report|article)|here)\b", re.IGNORECASE)
_DIRECT = re.compile(rf"[:,]? (?:the |our |it )?[\"“']?({_NAME}(?: [A-Z][\w-]*){{0,4}})")
_APPOSED = re.compile(rf"\b(?:[Oo]ur|resulting|proposed|new|novel) (?:[a-z-]+ ){{0,3}}?[a-z]+, ({_NAME}),")

TITLE, COINED = 2, 1


class Name(NamedTuple):
    text: str
    rank: int


def looks_like_name(token: str) -> bool:
    """Capitals or digits inside a word: BERT, ResNet, word2vec; but not Fine-Tuning or 3.5x."""
    return token[0].isalpha() and any(
        re.search(r".[A-Z]|\d", part) or re.fullmatch(r"[A-Z]\W[A-Z]", token) for part in token.split("-")
    )


def acronyms(text: str) -> list[tuple[str, str]]:
    """(short, long) for each "Long Form (LF)", by the letter matching of Schwartz and Hearst."""
    found = []
    for bracket in _BRACKETED.finditer(text):
        short = re.sub(r"(?<=[A-Z])s$", "", bracket[1])
        if sum(map(str.isupper, short)) < 2:
            continue
        window = re.split(r"[.,;:()]\s", text[max(0, bracket.start() - 120) : bracket.start()])[-1]
        if long := _long_form(short, " ".join(window.split()[-min(len(short) + 5, 2 * len(short)) :])):
            found.append((short, long))
    return found


def _long_form(short: str, before: str) -> str | None:
    letters, lower = [letter for letter in short.lower() if letter.isalnum()], before.lower()
    starts = [word.start() for word in re.finditer(r"[^\W_]+", lower)][-len(letters) :]
    if [lower[start] for start in starts] == letters:
        return before[starts[0] :]
    position = len(lower)
    for letter in reversed(letters[1:]):
        position = lower.rfind(letter, 0, max(position, 0))
    openings = list(re.finditer(rf"\b{letters[0]}", lower[: max(position, 0)]))
    long = before[openings[-1].start() :] if openings else ""
    return long if len(long) > len(short) + 2 else None


def own_names(paper: Paper) -> list[Name]:
    """The names of what this paper contributes, the most prominent first."""
    found: list[Name] = []
    if paper.title:
        head, colon, _ = paper.title.partition(":")
        first = head.split()[0] if head.split() else ""
        if colon and len(head.split()) <= 4:
            found.append(Name(head.strip(), TITLE if " " not in head.strip() else 0))
        elif re.search(r"\d", first) and looks_like_name(first):
            found.append(Name(first, 0))
    abstract = paper.abstract or ""
    for sentence in filter(_COINING_VERB.search, split_sentences(abstract)):
        for cue in _COINING.finditer(sentence) if OWN_WORK.search(sentence) else ():
            earlier = abstract[: abstract.find(sentence) + cue.end()]  # A name in use already is not new.
            found += [Name(name, COINED) for name in _coined(sentence, cue.end()) if name not in earlier]
    found += [Name(name, COINED) for name in _APPOSED.findall(abstract) if not name.islower()]
    found.sort(key=lambda name: -name.rank)
    distinct = {squash(name.text): name for name in reversed(found)}
    return [name for name in found if distinct[squash(name.text)] is name and len(squash(name.text)) > 1]


def _coined(sentence: str, start: int) -> list[str]:
    # Past these words the sentence speaks of what the contribution uses, not of what it is.
    phrase = re.split(r" (?:that|which|to(?= [a-z])|based on|using|by|where)\b|, an? ", sentence[start:])[0]
    names, direct = [], _DIRECT.match(phrase)
    if direct and direct[1].lower() not in STOPWORDS:
        name, rest = direct[1], phrase[direct.end() :]
        goes_on = re.match(r" (?:(?:with|from|for|of|to|via|and|in) )?[A-Z]", rest)
        is_cut_short = goes_on and not looks_like_name(name)
        is_hyphenated_name = "-" in name and not rest and sentence[start + len(phrase) :].startswith(", a")
        if not is_cut_short and (not name.split()[0].islower() or is_hyphenated_name):
            names.append(name)
    for bracket in _BRACKETED.finditer(phrase):
        before, after, short = phrase[: bracket.start()], phrase[bracket.end() :], bracket[1]
        long = next((long for _, long in acronyms(before + bracket[0])[-1:] if before.endswith(long)), None)
        capitalised = re.search(r"[A-Z][\w-]*(?: (?:[a-z]{2,4} )?[A-Z][\w-]*)+$", before)
        if short.islower() or not (long or capitalised):
            continue
        lead = before.removesuffix(long or "") if long or not capitalised else before[: capitalised.start()]
        is_modifier = re.match(
            r"-| (?!framework|method|approach|algorithm|and\b|for\b|with\b|as\b)[a-z]", after
        )
        is_object = re.search(r"\b(?:for|of|with|in|on|from)\b", lead) or len(lead.split()) > 6
        is_indefinite = re.match(r"\W*an? (?:new |novel )?$", lead) and after.strip(" .,")
        if not (
            is_object
            or short.endswith("s")
            or (is_modifier and lead.strip())
            or (is_indefinite and long and long.islower())
        ):
            names = [*names, short] if names and " " not in names[0] else [short, *names]
        break
    return names


def short_name(paper: Paper) -> str | None:
    """What people would call the paper, if it has such a name."""
    return next((name.text for name in own_names(paper) if name.rank), None)
