"""What a paper calls things: the acronyms that it defines and the names that it coins."""

import re
from typing import NamedTuple

from rag.paper import Paper
from rag.text.sentences import split_sentences
from rag.text.words import STOPWORDS, squash

TOKEN = re.compile(r"[^\W_]+(?:(?:[-&+]|\.(?=\d)|(?<=\d),(?=\d{3}))[^\W_]+)*\+*")
_BRACKETED = re.compile(r" \(([A-Za-z][\w&+-]{1,15})(?:[,;][^()]{0,40})?\)")
_NAME = r"(?:Dr\.? )?[A-Za-z][\w&+]*(?:(?:-|\.(?=\d))[\w+]+)*"
_COINING = re.compile(
    r"\b(?:(?:[Ww]e|paper|work|study|report|and) (?:\w+ ){0,2}?"
    r"(?:propos|introduc|present|develop|releas|design|construct|buil|creat|contribut)\w*"
    r"|called|named|termed|dubbed|coined|we call|referred to as)\b"
)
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
    for sentence in split_sentences(abstract):
        for cue in _COINING.finditer(sentence):
            found += [Name(name, COINED) for name in _coined(sentence, cue.end())]
    found += [Name(name, COINED) for name in _APPOSED.findall(abstract) if not name.islower()]
    found.sort(key=lambda name: -name.rank)
    distinct = {squash(name.text): name for name in reversed(found)}
    return [name for name in found if distinct[squash(name.text)] is name and len(squash(name.text)) > 1]


def _coined(sentence: str, start: int) -> list[str]:
    names = []
    # Past these words the sentence speaks of what the contribution uses, not of what it is.
    phrase = re.split(r" (?:that|which|to|based on|using|by|where)\b|, an? ", sentence[start:])[0]
    direct = _DIRECT.match(phrase)
    if direct and not direct[1].split()[0].islower() and direct[1].lower() not in STOPWORDS:
        names.append(direct[1])
    for short, long in acronyms(phrase)[:1]:
        before = phrase[: phrase.find(long)]
        if len(before.split()) <= 5 and not re.search(r"\b(?:for|of|with|in|on|from)\b", before):
            is_kind = re.search(rf"{re.escape(short)}s?\)(?:-| [a-z])", phrase) and before.strip()
            if not is_kind:
                names = [*names, short] if names and " " not in names[0] else [short, *names]
    return names


def short_name(paper: Paper) -> str | None:
    """What people would call the paper, if it has such a name."""
    return next((name.text for name in own_names(paper) if name.rank), None)
