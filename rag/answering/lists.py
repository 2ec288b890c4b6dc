"""Selects every paper that meets a criterion, each with the sentences that show it."""

import itertools
from dataclasses import dataclass, field

from rag.answering.criteria import Criterion
from rag.answering.topic import Entry, Topic, covering
from rag.events import Candidates, Progress, emit
from rag.paper import Paper, full_text
from rag.retrieval.passages import sentences_of, title_of
from rag.retrieval.search import Found, Searcher
from rag.retrieval.terms import coverage

_ROUND = 12
_USUAL_DEPTH, _FULL_DEPTH = 96, 3000


@dataclass
class Selection:
    """Both lists are best first. `is_complete` is false if judging stopped while papers still qualified."""

    accepted: list[Entry]
    rejected: list[Entry] = field(default_factory=list)
    is_complete: bool = True


class Selector:
    def __init__(
        self, criterion: Criterion, searcher: Searcher, allowed: set[int] | None, *, thorough: bool = False
    ) -> None:
        """A thorough selector spends every signal on every candidate, as fitting the weights requires."""
        self._is_thorough = thorough
        self._criterion, self._searcher, self._allowed = criterion, searcher, allowed
        self._topics = [Topic(text, criterion, searcher) for text in dict.fromkeys(criterion.topics)]

    @property
    def is_only_names(self) -> bool:
        return all(term.is_name for topic in self._topics for term in topic.terms)

    def mentioning(self) -> list[int]:
        """Exactly the papers that hold the words, best first."""
        expression = " OR ".join(f"({part})" for part in map(Topic.literal_expression, self._topics) if part)
        catalog = self._searcher.catalog
        rows = list(catalog.keyword_scores(expression, -1, self._allowed)) if expression else []
        if not any(term.is_blurred for topic in self._topics for term in topic.terms):
            return rows
        return [
            row
            for row, paper in catalog.papers(rows).items()
            if any(all(term.is_written_in(full_text(paper)) for term in t.terms) for t in self._topics)
        ]

    def mention(self, row: int, paper: Paper) -> Entry:
        terms = max(self._topics, key=lambda topic: coverage(topic.terms, full_text(paper))).terms
        passages = sorted([*sentences_of(paper), *title_of(paper)], key=lambda p: -coverage(terms, p.text))
        return Entry(row, paper, covering(terms, passages))

    def select(self, wanted: int | None) -> Selection:
        """Judges in rounds, down the ranking, until a round brings nothing or more than `wanted` qualify."""
        everything = wanted is None
        depth = _FULL_DEPTH if everything else _USUAL_DEPTH
        candidates = self.candidates(depth + 1)
        judged: list[Entry] = []
        is_complete, misses = len(candidates) <= depth, 0
        for start in range(0, min(depth, len(candidates)), _ROUND):
            entries = self.judge(candidates[start : start + _ROUND])
            judged += entries
            misses = 0 if any(entry.score > 0 for entry in entries) else misses + 1
            if misses > (start > 3 * _ROUND) + (self.is_only_names and everything) * 3:
                is_complete = True
                break
            if wanted and sum(entry.score > 0 for entry in judged) > wanted:
                is_complete = len(candidates) <= start + _ROUND
                break
            if everything:
                emit(Progress(task="Reading papers", done=len(judged)))
        judged.sort(key=lambda entry: -entry.score)
        accepted = [entry for entry in judged if entry.score > 0]
        return Selection(accepted, judged[len(accepted) :], is_complete)

    def by_date(self, wanted: int, *, newest: bool) -> Selection:
        """The first few by date among the papers that qualify."""
        pool = {found.row: found for found in self.candidates(2 * _ROUND)}
        literal = set(self.mentioning())
        rows = self._searcher.catalog.by_date(literal | set(pool), newest=newest)[: 4 * _USUAL_DEPTH]
        judged: list[Entry] = []
        for start in range(0, len(rows), _ROUND):
            part = rows[start : start + _ROUND]
            found = {f.row: f for f in self._searcher.candidates(self._criterion.topic, _ROUND, set(part))}
            judged += self.judge([found[row] for row in part if row in found])
            if sum(entry.score > 0 for entry in judged) >= wanted:
                break
        rejected = sorted((entry for entry in judged if entry.score <= 0), key=lambda entry: -entry.score)
        return Selection([entry for entry in judged if entry.score > 0][:wanted], rejected)

    def judge(self, candidates: list[Found]) -> list[Entry]:
        weighed = (
            [t.weigh(found, thorough=self._is_thorough) for t in self._topics if t.admits(found.paper)]
            for found in candidates
            if sentences_of(found.paper)
        )
        return [max(entries, key=lambda entry: entry.score) for entries in weighed if entries]

    def candidates(self, limit: int) -> list[Found]:
        rankings = [self._searcher.candidates(t.text, limit, t.narrow(self._allowed)) for t in self._topics]
        merged: dict[int, Found] = {}
        for found in filter(None, itertools.chain(*itertools.zip_longest(*rankings))):
            merged.setdefault(found.row, found)
        emit(Candidates(papers=[found.paper for found in list(merged.values())[: 2 * _ROUND]]))
        return list(merged.values())[:limit]
