"""Finds the papers that a question calls by name."""

from dataclasses import dataclass

from rag.paper import Paper, full_text
from rag.retrieval.search import Searcher
from rag.retrieval.terms import coverage
from rag.text.names import TITLE, TOKEN, looks_like_name, own_names
from rag.text.words import STOPWORDS, fold, squash, stem_phrase

_LONGEST_NAME = 7
_RARE = 2  # A word that no more papers than this use can only mean them.


@dataclass(frozen=True)
class Mention:
    """`is_coined` is false for a name that the paper is merely alone in using."""

    start: int
    end: int
    name: str
    row: int
    is_coined: bool


def mentions(question: str, searcher: Searcher, allowed: set[int] | None) -> list[Mention]:
    tokens, found, at = list(TOKEN.finditer(question)), list[Mention](), 0
    while at < len(tokens):
        spans = [(tokens[at].start(), token.end()) for token in tokens[at : at + _LONGEST_NAME]]
        mention = next(
            filter(None, (_coined(question, *s, searcher, allowed) for s in reversed(spans))), None
        )
        if mention := mention or _unique(question, *spans[0], searcher, allowed):
            found.append(mention)
        at += sum(end <= mention.end for _, end in spans) if mention else 1
    return found


def label(paper: Paper, searcher: Searcher) -> str | None:
    """What to call the paper in a line of an answer."""
    names = (name for name in own_names(paper) if name.rank)
    return next((n.text for n in names if n.rank == TITLE or not _is_shared(n.text, searcher)), None)


def _is_shared(name: str, searcher: Searcher) -> bool:
    """An acronym that many papers spell out belongs to the field, whoever claims to present it."""
    return sum(count for _, count in searcher.catalog.long_forms(stem_phrase(name))[:1]) > 2 * _RARE


def _coined(
    question: str, start: int, end: int, searcher: Searcher, allowed: set[int] | None
) -> Mention | None:
    typed = question[start:end]
    owners = {
        row: (name, rank)
        for row, name, rank in searcher.catalog.owners(squash(typed))
        if (allowed is None or row in allowed) and _means(typed, name, start == 0, searcher)
        if rank == TITLE or not _is_shared(name, searcher)
    }
    if not owners:
        return None
    exact = {row for row, (name, rank) in owners.items() if name == typed and rank == TITLE}
    row = min(owners) if len(owners) == 1 else searcher.candidates(question, 1, exact or set(owners))[0].row
    name = owners[row][0]
    if typed != name and searcher.lexicon.is_common(typed):  # It may be just the everyday word.
        others = searcher.lexicon.terms(question[:start] + question[end:])
        if not any(coverage(others, full_text(paper)) for paper in searcher.catalog.papers([row]).values()):
            return None
    return Mention(start, end, name, row, True)


def _means(typed: str, name: str, opens_question: bool, searcher: Searcher) -> bool:
    """Many names are everyday words, which must be written as the name is, or be rare in the library."""
    parts = typed.replace("-", " ").split()
    if typed == name and (looks_like_name(name) or " " in name or not opens_question):
        return True
    if fold(parts[0]) in STOPWORDS or fold(parts[-1]) in STOPWORDS:
        return False
    if searcher.catalog.frequency(stem_phrase(typed)) <= _RARE:
        return True
    return any(map(looks_like_name, name.split())) and not all(map(searcher.lexicon.is_common, parts))


def _unique(
    question: str, start: int, end: int, searcher: Searcher, allowed: set[int] | None
) -> Mention | None:
    for term in searcher.lexicon.terms(question[start:end]):
        if term.is_name and term.papers == 1:
            for row in searcher.catalog.matching(term.expression):
                if allowed is None or row in allowed:
                    return Mention(start, end, term.text, row, False)
    return None
