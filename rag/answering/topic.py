"""One topic of a "which papers…" question, and how well one paper meets it."""

import itertools
import re
from dataclasses import dataclass, field
from functools import cached_property

from rag.answering.criteria import Criterion, is_review, wants_reviews
from rag.answering.weights import Features, weigh
from rag.paper import Paper, full_text
from rag.retrieval.passages import Passage, joined, sentences_of, title_of
from rag.retrieval.search import Found, Searcher
from rag.retrieval.terms import Term, coverage
from rag.text.names import OWN_WORK
from rag.text.words import content_stems, stem_phrase, stemmed, stems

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


class Topic:
    def __init__(self, text: str, criterion: Criterion, searcher: Searcher) -> None:
        self.text, self._criterion, self._searcher = text, criterion, searcher
        self.terms = self._terms_of(text)
        most = max(3, _WIDESPREAD * searcher.catalog.count())
        self._names = [term for term in self.terms if term.is_name and term.papers <= most]

    def literal_expression(self) -> str:
        """An FTS5 expression for the topic's very words; empty if it has none."""
        parts = re.split(r",? and ", self.text.removeprefix("both "))
        return " AND ".join(filter(None, map(self._phrase, parts)))

    def narrow(self, allowed: set[int] | None) -> set[int] | None:
        """To the papers that hold the topic's names."""
        if not self._names:
            return allowed
        catalog = self._searcher.catalog
        rows = catalog.matching(" AND ".join(name.expression for name in self._names))
        if any(name.is_blurred for name in self._names):
            rows = {row for row, paper in catalog.papers(rows).items() if self.admits(paper)}
        return rows if allowed is None else rows & allowed

    def admits(self, paper: Paper) -> bool:
        if wants_reviews(self.text) and not is_review(paper):
            return False
        return all(name.is_written_in(full_text(paper)) for name in self._names)

    def weigh(self, found: Found, *, thorough: bool) -> Entry:
        paper, terms, models = found.paper, self.terms, self._searcher.models
        text, sentences = full_text(paper), sentences_of(paper)
        query = self._spelled_like(text)
        logits = dict(zip(sentences, models.reranker.score(query, [s.text for s in sentences]), strict=True))
        ranked = sorted(
            sentences,
            key=lambda s: -(logits[s] + 5 * coverage(terms, s.text) + bool(OWN_WORK.search(s.text))),
        )
        shown = covering(self._names, [*ranked, *title_of(paper)])
        following = sentences[sentences.index(ranked[0]) + 1 :][:1]
        remedies = [
            s for s in [ranked[0], *following] if _REMEDYING.search(s.text) and OWN_WORK.search(s.text)
        ]
        if self._criterion.is_remedy and len(shown) == 1:
            shown = list(dict.fromkeys([*shown, *remedies[:1]]))
        others = [term for term in terms if not term.is_name]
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
            "names_alone": float(bool(self._names and others) and not coverage(others, text)),
        }
        handicap = _handicap(features) if self._is_established else 0
        # Entailment is the costly signal, so it is spent only where it can change the decision.
        doubt = [weigh("listed", features | _entailed(value, features)) - handicap for value in (0.0, 1.0)]
        if thorough or min(doubt) <= 0 < max(doubt):
            premise = joined([*title_of(paper), *shown, *ranked[:2]])
            inference = models.checker.infer(premise, self._criterion.statement(query))
            features |= _entailed(inference.entailment, features)
        assumed = _entailed(1.0 if doubt[0] > 0 else 0.5, features)
        return Entry(found.row, paper, shown, weigh("listed", assumed | features) - handicap, features)

    def _spelled_like(self, text: str) -> str:
        """The models do not know that an acronym and its long form are one thing."""
        topic = self.text
        for term in self.terms:
            if len(term.spellings) > 1 and f" {term.spellings[0]} " not in stemmed(text):
                topic = topic.replace(term.text, _written(term, text) or term.text)
        return topic

    @cached_property
    def _is_established(self) -> bool:
        if len(self.terms) < 2 or all(term.is_name for term in self.terms):
            return False
        expression = " AND ".join(term.expression for term in self.terms)
        return self._searcher.catalog.count_matching(expression) >= _ESTABLISHED

    def _terms_of(self, text: str) -> list[Term]:
        terms = self._searcher.lexicon.terms(text)
        return [term for term in terms if term.spellings[0] not in _VAGUE] or terms

    def _phrase(self, text: str) -> str:
        terms = self._terms_of(text)
        runs = itertools.islice(itertools.product(*(term.spellings for term in terms)), 64)
        phrases = {" ".join(run) for run in runs} | {stem_phrase(text)}
        return "(" + " OR ".join(f'"{phrase}"' for phrase in sorted(phrases)) + ")" if terms else ""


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
        if found := next((run for run in runs if stem_phrase(run) == spelling), None):
            return found
    return None


def _pairs(topic: str, text: str) -> float:
    """The share of the topic's neighbouring words that are neighbours in the text too."""
    wanted, words = content_stems(topic), content_stems(text)
    if len(wanted) < 2:
        return float(set(wanted) <= set(words))
    near = {frozenset(pair) for gap in (1, 2) for pair in zip(words, words[gap:], strict=False)}
    return sum(frozenset(pair) in near for pair in itertools.pairwise(wanted)) / (len(wanted) - 1)


def covering(terms: list[Term], ranked: list[Passage]) -> list[Passage]:
    """The best passages that together hold all the terms."""
    chosen: list[Passage] = []
    for term in terms:
        if not term.is_in(stemmed(joined(chosen))):
            chosen += [passage for passage in ranked if term.is_in(stemmed(passage.text))][:1]
    return chosen[:3] or ranked[:1]
