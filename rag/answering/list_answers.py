"""Answers about many papers: a list, a count, the latest, an overview."""

import re

from rag.answering.compose import Composer, with_antecedent, with_name
from rag.answering.criteria import Criterion, read_criterion
from rag.answering.facts import summary
from rag.answering.lists import Selection, Selector
from rag.answering.plan import Plan
from rag.answering.records import counted, describe_filters, entry_line
from rag.answering.topic import Entry
from rag.answering.write import Drafter
from rag.events import Candidates, emit
from rag.paper import Paper
from rag.retrieval.naming import label
from rag.retrieval.passages import Passage, joined, sentences_of
from rag.retrieval.search import Searcher
from rag.retrieval.terms import coverage
from rag.text.names import OWN_WORK
from rag.text.words import content_stems

SHOWN = 20
_WRITTEN_LINES = 1  # Each can take as long as finding the whole list.
_OVERVIEW_PAPERS = 4
_LATEST_PAPERS = 5


class ListAnswers:
    def __init__(self, plan: Plan, searcher: Searcher, drafter: Drafter, composer: Composer) -> None:
        self._plan, self._searcher, self._drafter, self._composer = plan, searcher, drafter, composer
        self._criterion: Criterion = read_criterion(plan.question)
        self._selector = Selector(self._criterion, searcher, plan.allowed)
        self._is_exact = self._criterion.is_mention or (plan.kind == "count" and self._selector.is_only_names)
        self.total = 0

    def choose(self, *, everything: bool) -> list[Entry]:
        """The papers to show. Refuses the question if there are none."""
        limit, kind = None if everything else SHOWN, self._plan.kind
        if kind == "latest":
            is_one = re.search(r"\b(?:paper|article|study|preprint)\b", self._plan.question)
            limit = 1 if is_one else _LATEST_PAPERS
        if not self._criterion.topics or self._is_exact:
            selection = self._exactly(limit)
        else:
            selection = self._judged(limit, everything or kind == "count")
            self.total = len(selection.accepted)
        entries = (
            _distinct(selection.accepted)[:_OVERVIEW_PAPERS]
            if kind == "overview"
            else selection.accepted[:limit]
        )
        answer = self._composer.answer
        if kind != "latest" and (len(entries) < self.total or not selection.is_complete):
            answer.coverage.complete = False
            of = f"{self.total:,}" if selection.is_complete else f"{self.total:,} or more"
            cure = "Ask which papers are about it" if kind == "overview" else "Ask with --all"
            answer.notes.append(f"These are {len(entries)} of {of} papers. {cure} for the rest.")
        near = [entry.paper for entry in selection.rejected]
        if entries:
            self._composer.relate(near)
        else:
            self._composer.no_paper(near or self._nearest(), self._nothing())
        return entries

    def show(self, entries: list[Entry]) -> None:
        papers = [entry.paper for entry in entries]
        if self._plan.kind == "count":
            self._composer.record(papers, self._count(), marked=False)
        for place, entry in enumerate(entries):
            if not entry.passages:
                self._composer.record([entry.paper], entry_line(entry.paper), bullet=True)
            elif self._plan.kind == "latest":
                self._composer.record([entry.paper], entry_line(entry.paper), bullet=True)
                self._composer.quoted(entry.paper, entry.passages)
            else:
                self._line(entry, is_written=place < _WRITTEN_LINES and not self._is_exact)

    def _exactly(self, limit: int | None) -> Selection:
        catalog, allowed = self._searcher.catalog, self._plan.allowed
        if self._criterion.topics:
            rows = self._selector.mentioning()
        else:
            rows = [row for row in catalog.newest_first() if allowed is None or row in allowed]
        if self._plan.kind == "latest":
            rows = catalog.by_date(rows, newest=self._wants_newest())
        self.total, papers = len(rows), catalog.papers(rows[:limit])
        emit(Candidates(papers=list(papers.values())[:SHOWN]))
        if self._criterion.topics:
            return Selection([self._selector.mention(row, paper) for row, paper in papers.items()])
        return Selection([Entry(row, paper, []) for row, paper in papers.items()])

    def _judged(self, limit: int | None, everything: bool) -> Selection:
        if self._plan.kind == "latest":
            return self._selector.by_date(limit or 1, newest=self._wants_newest())
        return self._selector.select(None if everything else SHOWN)

    def _wants_newest(self) -> bool:
        return not re.search(r"\b(?:earliest|oldest)\b", self._plan.question, re.IGNORECASE)

    def _nearest(self) -> list[Paper]:
        found = self._searcher.candidates(self._criterion.topic, 3) if self._criterion.topics else []
        return [item.paper for item in found]

    def _nothing(self) -> str:
        papers = f"paper{describe_filters(self._plan.filters)}"
        if not self._criterion.topics:
            return f"The library has no {papers}."
        return f"No {papers} in the library {'mentions' if self._is_exact else 'is about'} this."

    def _count(self) -> str:
        papers = f"The library has {counted(self.total)}{describe_filters(self._plan.filters)}"
        if not self._criterion.topics:
            return f"{papers}."
        return f"{papers} {'mentioning' if self._is_exact else 'on'} {self._criterion.topic}."

    def _telling(self, entry: Entry) -> list[Passage]:
        """What the paper does about the topic, and not only its account of the problem."""
        paper, passages, sentences = entry.paper, entry.passages, sentences_of(entry.paper)
        opening = summary(paper)[:1]
        is_background = opening and all(p in sentences and p < opening[0] for p in passages)
        if is_background and not self._is_exact and not OWN_WORK.search(joined(passages)):
            terms = self._searcher.lexicon.terms(self._criterion.topic)
            needed = coverage(terms, joined(passages))
            own = (s for s in sentences if OWN_WORK.search(s.text) and coverage(terms, s.text) >= needed > 0)
            passages = list(own)[:1] or [*passages[:2], *opening]
        return with_antecedent(paper, passages[0])[::-1] if len(passages) == 1 else passages

    def _line(self, entry: Entry, *, is_written: bool) -> None:
        paper, passages = entry.paper, self._telling(entry)
        if is_written and OWN_WORK.search(joined(passages)):
            evidence = with_name(
                paper, passages, "" if paper.title is None else label(paper, self._searcher) or ""
            )
            sentence = self._drafter.write(f"What do the authors do about {self._criterion.topic}?", evidence)
            terms = self._searcher.lexicon.terms(self._criterion.topic)
            if sentence and coverage(terms, sentence) >= 0.6 * coverage(terms, joined(passages)):
                self._composer.written(paper, sentence, evidence, bullet=True)
                return
        self._composer.quoted(paper, passages, bullet=True)


def _distinct(entries: list[Entry]) -> list[Entry]:
    """Without the papers that say much the same as a better one."""
    kept: list[tuple[Entry, set[str]]] = []
    for entry in entries:
        said = set(content_stems(joined(entry.passages)))
        if all(len(said & other) <= 0.6 * len(said | other) for _, other in kept):
            kept.append((entry, said))
    return [entry for entry, _ in kept]
