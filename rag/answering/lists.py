"""Selects every paper that meets a criterion, each with the sentences that show it."""

import itertools
import re
from dataclasses import dataclass, field

from rag.answering.criteria import Criterion, is_review, wants_reviews
from rag.answering.weights import Features, weigh
from rag.events import Candidates, Progress, emit
from rag.paper import Paper, full_text
from rag.retrieval.passages import Passage, joined, sentences_of, title_of
from rag.retrieval.search import Found, Searcher
from rag.retrieval.terms import Term, coverage, stemmed
from rag.text.names import OWN_WORK
from rag.text.words import content_stems, stems

_ROUND = 12
_USUAL_DEPTH, _FULL_DEPTH = 96, 3000
_WIDESPREAD = 0.4  # A name that this share of the library uses is its subject, and papers need not repeat it.
# Once this many papers hold all of a topic's words, they are the field's own words for it, and a paper that
# lacks or scatters them is likely on something else. Not fitted: the seeds are too few to show it.
_ESTABLISHED, _LACKING_WORD, _SCATTERED_WORDS = 10, 4.5, 1.5
_VAGUE = frozenset(stems("model method approach result experiment technique based report"))
_REMEDYING = re.compile(
    r"\b(?:address|mitigat|fix|correct|eliminat|remov|reduc|overcom|solv|resolv|alleviat|prevent|avoid|tackl|counter)",
    re.IGNORECASE,
)


@dataclass
class Entry:
    row: int
    paper: Paper
    passages: list[Passage]
    score: float = 0.0
    features: Features = field(default_factory=dict)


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
        self._terms = {topic: self._terms_of(topic) for topic in criterion.topics}
        self._established = set(filter(self._is_established, criterion.topics))

    @property
    def is_only_names(self) -> bool:
        return all(term.is_name for terms in self._terms.values() for term in terms)

    def mentioning(self) -> list[int]:
        """Exactly the papers that hold the words, best first."""
        conditions = [
            [self._phrase(part) for part in re.split(r",? and ", t.removeprefix("both "))]
            for t in self._terms
        ]
        expression = " OR ".join(
            f"({' AND '.join(filter(None, parts))})" for parts in conditions if any(parts)
        )
        catalog = self._searcher.catalog
        rows = list(catalog.keyword_scores(expression, -1, self._allowed)) if expression else []
        if not any(term.is_blurred for terms in self._terms.values() for term in terms):
            return rows
        return [
            row
            for row, paper in catalog.papers(rows).items()
            if any(
                all(term.is_written_in(full_text(paper)) for term in terms) for terms in self._terms.values()
            )
        ]

    def mention(self, row: int, paper: Paper) -> Entry:
        terms = max(self._terms.values(), key=lambda terms: coverage(terms, full_text(paper)))
        passages = sorted([*sentences_of(paper), *title_of(paper)], key=lambda p: -coverage(terms, p.text))
        return Entry(row, paper, _covering(terms, passages))

    def select(self, *, everything: bool = False) -> Selection:
        """Judges in rounds, down the ranking, until a round brings nothing."""
        depth = _FULL_DEPTH if everything else _USUAL_DEPTH
        candidates = self.candidates(depth + 1)
        judged: list[Entry] = []
        is_open, misses = True, 0
        for start in range(0, min(depth, len(candidates)), _ROUND):
            entries = self.judge(candidates[start : start + _ROUND])
            judged += entries
            misses = 0 if any(entry.score > 0 for entry in entries) else misses + 1
            if misses > (start > 3 * _ROUND) + (self.is_only_names and everything) * 3:
                is_open = False
                break
            if everything:
                emit(Progress(task="Reading papers", done=len(judged)))
        judged.sort(key=lambda entry: -entry.score)
        accepted = [entry for entry in judged if entry.score > 0]
        return Selection(accepted, judged[len(accepted) :], not (is_open and len(candidates) > depth))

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
            [self._weigh(found, topic) for topic in self._terms if self._may_qualify(found.paper, topic)]
            for found in candidates
            if sentences_of(found.paper)
        )
        return [max(entries, key=lambda entry: entry.score) for entries in weighed if entries]

    def _terms_of(self, topic: str) -> list[Term]:
        terms = self._searcher.lexicon.terms(topic)
        return [term for term in terms if term.spellings[0] not in _VAGUE] or terms

    def _is_established(self, topic: str) -> bool:
        terms = self._terms[topic]
        if len(terms) < 2 or all(term.is_name for term in terms):
            return False
        holding = self._searcher.catalog.count_matching(" AND ".join(term.expression for term in terms))
        return holding >= _ESTABLISHED

    def _phrase(self, text: str) -> str:
        terms = self._terms_of(text)
        runs = itertools.islice(itertools.product(*(term.spellings for term in terms)), 64)
        phrases = {" ".join(run) for run in runs} | {" ".join(stems(text))}
        return "(" + " OR ".join(f'"{phrase}"' for phrase in sorted(phrases)) + ")" if terms else ""

    def _names(self, topic: str) -> list[Term]:
        most = max(3, _WIDESPREAD * self._searcher.catalog.count())
        return [term for term in self._terms[topic] if term.is_name and term.papers <= most]

    def _may_qualify(self, paper: Paper, topic: str) -> bool:
        if wants_reviews(topic) and not is_review(paper):
            return False
        return all(name.is_written_in(full_text(paper)) for name in self._names(topic))

    def candidates(self, limit: int) -> list[Found]:
        rankings = []
        for topic in self._terms:
            allowed = self._allowed
            if names := self._names(topic):
                naming = self._searcher.catalog.matching(" AND ".join(name.expression for name in names))
                if any(name.is_blurred for name in names):
                    papers = self._searcher.catalog.papers(naming)
                    naming = {row for row, paper in papers.items() if self._may_qualify(paper, topic)}
                allowed = naming if allowed is None else naming & allowed
            rankings.append(self._searcher.candidates(topic, limit, allowed))
        merged: dict[int, Found] = {}
        for found in filter(None, itertools.chain(*itertools.zip_longest(*rankings))):
            merged.setdefault(found.row, found)
        emit(Candidates(papers=[found.paper for found in list(merged.values())[: 2 * _ROUND]]))
        return list(merged.values())[:limit]

    def _weigh(self, found: Found, topic: str) -> Entry:
        paper, terms, models = found.paper, self._terms[topic], self._searcher.models
        text, sentences = full_text(paper), sentences_of(paper)
        query = self._spelled_like(text, topic)
        logits = dict(zip(sentences, models.reranker.score(query, [s.text for s in sentences]), strict=True))
        ranked = sorted(
            sentences,
            key=lambda s: -(logits[s] + 5 * coverage(terms, s.text) + bool(OWN_WORK.search(s.text))),
        )
        shown = _covering(self._names(topic), [*ranked, *title_of(paper)])
        following = sentences[sentences.index(ranked[0]) + 1 :][:1]
        remedies = [
            s for s in [ranked[0], *following] if _REMEDYING.search(s.text) and OWN_WORK.search(s.text)
        ]
        if self._criterion.is_remedy and len(shown) == 1:
            shown = list(dict.fromkeys([*shown, *remedies[:1]]))
        names, others = self._names(topic), [term for term in terms if not term.is_name]
        opening = next((at for at, s in enumerate(sentences) if OWN_WORK.search(s.text)), 0)
        features = {
            "cosine": 0.4 if found.cosine is None else found.cosine,
            "relevance": models.reranker.score(query, [text])[0] / 10,
            "sentence": max(logits.values()) / 10,
            "coverage": coverage(terms, text),
            "sentence_coverage": coverage(terms, joined(shown)),
            "title_coverage": coverage(terms, paper.title or sentences[opening].text),
            "pairs": _pairs(query, text),
            "own_work": coverage(terms, joined(sentences[opening:])),
            "only_names": float(not others),
            "names_alone": float(bool(names and others) and not coverage(others, text)),
        }
        handicap = _handicap(features) if topic in self._established else 0
        # Entailment is the costly signal, so it is spent only where it can change the decision.
        doubt = [weigh("listed", features | _entailed(value, features)) - handicap for value in (0.0, 1.0)]
        if self._is_thorough or min(doubt) <= 0 < max(doubt):
            premise = joined([*title_of(paper), *shown, *ranked[:2]])
            inference = models.checker.infer(premise, self._criterion.statement(query))
            features |= _entailed(inference.entailment, features)
        assumed = _entailed(1.0 if doubt[0] > 0 else 0.5, features)
        return Entry(found.row, paper, shown, weigh("listed", assumed | features) - handicap, features)

    def _spelled_like(self, text: str, topic: str) -> str:
        """The models do not know that an acronym and its long form are one thing."""
        for term in self._terms[topic]:
            if len(term.spellings) > 1 and f" {term.spellings[0]} " not in stemmed(text):
                topic = topic.replace(term.text, _written(term, text) or term.text)
        return topic


def _handicap(features: Features) -> float:
    return _LACKING_WORD if features["coverage"] < 1 else _SCATTERED_WORDS * (not features["pairs"])


def _entailed(probability: float, others: Features) -> Features:
    """Near certainty counts by itself: a close paper that uses other words has nothing else going for it."""
    return {"entailed": probability, "certain": float(probability > 0.99 and others["cosine"] > 0.3)}


def _written(term: Term, text: str) -> str | None:
    words = re.findall(r"[^\W_]+", text)
    for spelling in term.spellings:
        length = len(spelling.split())
        runs = (" ".join(words[at : at + length]) for at in range(len(words)))
        if found := next((run for run in runs if stemmed(run).strip() == spelling), None):
            return found
    return None


def _pairs(topic: str, text: str) -> float:
    """The share of the topic's neighbouring words that are neighbours in the text too."""
    wanted, words = content_stems(topic), content_stems(text)
    if len(wanted) < 2:
        return float(set(wanted) <= set(words))
    near = {frozenset(pair) for gap in (1, 2) for pair in zip(words, words[gap:], strict=False)}
    return sum(frozenset(pair) in near for pair in itertools.pairwise(wanted)) / (len(wanted) - 1)


def _covering(terms: list[Term], ranked: list[Passage]) -> list[Passage]:
    """The best passages that together hold all the terms."""
    chosen: list[Passage] = []
    for term in terms:
        if not term.is_in(stemmed(joined(chosen))):
            chosen += [passage for passage in ranked if term.is_in(stemmed(passage.text))][:1]
    return chosen[:3] or ranked[:1]
