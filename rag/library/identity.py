"""Which records are one paper, and what that paper's fields are. Nothing here depends on arrival order."""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable

from rag.paper import Paper
from rag.sources.record import Record
from rag.text.people import name_parts
from rag.text.words import squash

# In letters. Abstracts that agree this far, and to the end of the shorter one, are the same text.
_PREFIX = 150

Group = list[Record]


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()


def _abstract_key(record: Record) -> str:
    return squash((record.abstract or "")[: 3 * _PREFIX])[:_PREFIX]


_KEYS: dict[str, Callable[[Record], str | None]] = {
    "arxiv": lambda record: record.arxiv_id,
    "doi": lambda record: record.doi,
    "title": lambda record: squash(record.title or ""),
    "abstract": _abstract_key,
}


def keys(record: Record) -> list[str]:
    """Records that share no key, even through others, are never the same paper."""
    return [digest(f"{kind}:{key}") for kind, key_of in _KEYS.items() if (key := key_of(record))]


def cluster(records: Iterable[Record]) -> list[Group]:
    groups = [[record] for record in sorted(records, key=Record.model_dump_json)]
    for kind in _KEYS:
        if len(groups) > 1:
            groups = _join(groups, kind)
    return groups


def _join(groups: list[Group], kind: str) -> list[Group]:
    holders: dict[str, set[int]] = defaultdict(set)
    for index, group in enumerate(groups):
        for key in filter(None, map(_KEYS[kind], group)):
            holders[key].add(index)
    fits: dict[int, set[int]] = defaultdict(set)
    for indexes in holders.values():
        for one, other in itertools.combinations(indexes, 2):
            if _fit(groups[one], groups[other], kind):
                fits[one].add(other)
                fits[other].add(one)

    def agree(indexes: set[int]) -> bool:
        return not any(_conflict(groups[a], groups[b], kind) for a, b in itertools.combinations(indexes, 2))

    # A record that fits two different papers merges with neither.
    decided = {index for index in range(len(groups)) if agree(fits[index])}
    joined, seen = [], set[int]()
    for index in range(len(groups)):
        if index in seen:
            continue
        members = {index}
        while index in decided and (more := set().union(*(fits[m] for m in members)) & decided - members):
            members |= more
        seen |= members
        if agree(members):
            joined.append([record for member in sorted(members) for record in groups[member]])
        else:
            joined += [groups[member] for member in sorted(members)]
    return joined


def _fit(one: Group, other: Group, kind: str) -> bool:
    if _conflict(one, other, kind):
        return False
    if kind != "abstract":
        return True
    if all(any(record.title for record in group) for group in (one, other)):
        # A short text under two titles is a publisher's boilerplate.
        return len(_abstract_key(max(one, key=lambda record: len(record.abstract or "")))) == _PREFIX
    return True


def _conflict(one: Group, other: Group, kind: str) -> bool:
    def disagree(values_of: Callable[[Record], Iterable[str | None]]) -> bool:
        ours, theirs = ({value for r in group for value in values_of(r) if value} for group in (one, other))
        return bool(ours and theirs and ours.isdisjoint(theirs))

    if disagree(lambda record: [record.arxiv_id]):
        return True
    if kind in ("arxiv", "doi"):
        return False
    if disagree(lambda record: [None if (record.doi or "").startswith("10.48550/") else record.doi]):
        return True
    if disagree(lambda record: [part for name in record.authors for part in name_parts(name)[-1:]]):
        return True
    if kind == "title":
        return False
    pairs = [
        (squash(a.abstract), squash(b.abstract)) for a in one for b in other if a.abstract and b.abstract
    ]
    return not any(ours.startswith(theirs) or theirs.startswith(ours) for ours, theirs in pairs)


def merge(group: Group) -> Paper:
    """The later arXiv version, else the longer abstract; the fuller author list; the earliest date."""

    def best(field: str, *, by_version: bool = False) -> str | None:
        values = [(r.version * by_version, len(value), value) for r in group if (value := getattr(r, field))]
        return max(values)[2] if values else None

    dates = {record.date for record in group if record.date}
    precise = [date for date in dates if not any(other != date and other.startswith(date) for other in dates)]
    authors = max(
        (record.authors for record in group), key=lambda names: (len(names), len("".join(names)), names)
    )
    paper = Paper(
        id="",
        title=best("title", by_version=True),
        abstract=best("abstract", by_version=True),
        authors=list(authors),
        date=min(precise, default=None),
        url=best("url", by_version=True),
        doi=min(
            (r.doi for r in group if r.doi), key=lambda doi: (doi.startswith("10.48550/"), doi), default=None
        ),
        arxiv_id=best("arxiv_id"),
        venue=best("venue"),
    )
    given = min((record.given_id for record in group if record.given_id), default=None)
    paper.id = paper.arxiv_id or given or content_id(paper)
    return paper


def content_id(paper: Paper) -> str:
    family = "".join(name_parts(paper.authors[0])[-1:]) if paper.authors else ""
    return digest(paper.doi or squash(paper.title or paper.abstract or "") + family)[:10]
