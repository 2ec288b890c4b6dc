"""Finds the sentences of one paper that answer a question, and whether they do."""

import itertools
import math
import re
from dataclasses import dataclass, replace

from rag.answering.asked import SUBJECT, Asked, read_question
from rag.answering.span_fit import Fit
from rag.answering.weights import Features, weigh
from rag.paper import Paper, full_text
from rag.retrieval.passages import Passage, joined, sentences_of, title_of
from rag.retrieval.search import Searcher
from rag.retrieval.terms import Term, coverage
from rag.text.names import OWN_WORK, TOKEN, looks_like_name, own_names
from rag.text.words import STOPWORDS, content_stems, squash, stemmed, stems

_READ_WORDS = 330  # About what the reader's window holds.
_SURE = 2.4
_UNINFORMATIVE = frozenset(
    stems("paper use used get need many much big large long often exact does take run come")
)


@dataclass
class Finding:
    """`passages` are best first; `span` is the reader's answer, inside the first.

    It is undisputed if the reranker chose the same sentence.
    """

    question: str
    asked: Asked
    passages: list[Passage]
    span: str = ""
    features: Features | None = None
    margin: float = 0.0
    is_undisputed: bool = False

    @property
    def is_stated(self) -> bool:
        return bool(self.passages) and (self.features is None or weigh("stated", self.features) > 0)

    @property
    def is_sure(self) -> bool:
        """Whether a number or a name was asked for, and the first passage surely holds it."""
        is_brief = self.asked.wanted in ("count", "amount", "thing")
        return is_brief and self.is_undisputed and weigh("stated", self.features or {}) > _SURE


def find_fact(template: str, name: str, paper: Paper, searcher: Searcher) -> Finding:
    """`template` is the question with SUBJECT where it names the paper."""
    asked, sentences = read_question(template), sentences_of(paper)
    asked, template = replace(asked, focus=_closed_up(asked.focus, paper)), _closed_up(template, paper)
    terms = [t for t in searcher.lexicon.terms(template) if t.spellings[0] not in _UNINFORMATIVE]
    question = _as_the_paper_spells(template, terms, paper).replace(SUBJECT, name).rstrip(" ?.") + "?"
    if asked.wanted == "summary" or not sentences:
        return Finding(question, asked, summary(paper, name))
    if denial := _denial(asked, sentences):
        return Finding(question, replace(asked, presumes=True), denial)
    ranks = _rank(question, template.replace(SUBJECT, "it"), terms, sentences, searcher)
    readable = _within_window(sorted(sentences, key=lambda s: -ranks[s]))
    options = _spans(question, paper, readable, searcher)
    fits = Fit(asked, question, paper, searcher)
    span, home, margin = max(
        options, key=lambda o: o[2] + 6 * fits(*o[:2]) + 0.8 * ranks[o[1]], default=("", readable[0], -20.0)
    )

    def promise(sentence: Passage) -> float:
        read = max((margin for _, at, margin in options if at == sentence), default=-20) / 3
        goes_on = sentences.index(sentence) == sentences.index(home) + 1
        return ranks[sentence] + read + 2.5 * goes_on + 4 * fits.is_in(sentence)

    others = sorted((sentence for sentence in sentences if sentence != home), key=promise, reverse=True)
    finding = Finding(question, asked, [home, *others], span, margin=margin)
    finding.is_undisputed = ranks[home] == max(ranks.values())
    if not asked.presumes:
        finding.features = _features(finding, terms, fits, name, paper, searcher)
    return finding


def summary(paper: Paper, name: str = "") -> list[Passage]:
    """The sentence that says what the paper does, then the others from its first proposal on."""
    sentences = sentences_of(paper)
    names = [name] if name and name in (paper.abstract or "") and not name.islower() else []
    names += [own.text for own in own_names(paper) if own.rank]
    own = [s for s in sentences if OWN_WORK.search(s.text)]
    proposing = [s for s in own if re.search(r"\b(?:propos|introduc|present|develop)", s.text)]
    naming = [s for wanted in names[:1] for s in [*own, *sentences] if wanted in s.text]
    first = next(iter([*naming, *proposing, *own, *sentences]), None)
    if not first:
        return []
    start = min(map(sentences.index, [first, *proposing[:1]]))
    return [first, *(sentence for sentence in sentences[start:] if sentence != first)]


def _denial(asked: Asked, sentences: list[Passage]) -> list[Passage]:
    """The question "how much surgery did they need?" is answered by "without surgery"."""
    wanted = stems(asked.focus)
    phrases = [f" {denying} {' '.join(wanted)} " for denying in ("without", "without any", "no") if wanted]
    return [sentence for sentence in sentences if any(p in stemmed(sentence.text) for p in phrases)][:1]


def _closed_up(text: str, paper: Paper) -> str:
    """With "wave length" as one word, if the paper writes it only so."""
    said = stemmed(full_text(paper))
    for one, other in itertools.pairwise(re.findall(r"[a-z]+", text)):
        is_compound = not {one, other} & STOPWORDS and stemmed(one + other) in said
        if is_compound and stemmed(f"{one} {other}") not in said:
            text = text.replace(f"{one} {other}", one + other)
    return text


def _as_the_paper_spells(template: str, terms: list[Term], paper: Paper) -> str:
    """The reader is case-sensitive."""
    spelled = {token.lower(): token for token in TOKEN.findall(full_text(paper)) if looks_like_name(token)}
    for term in terms:
        if term.is_name and term.text in spelled:
            template = re.sub(rf"\b{re.escape(term.text)}\b", spelled[term.text], template)
    return template[:1].upper() + template[1:]


def _rank(
    question: str, unnamed: str, terms: list[Term], sentences: list[Passage], searcher: Searcher
) -> dict[Passage, float]:
    """With its name, a question favours whichever sentence repeats the name; so it is also asked without."""
    texts, score = [sentence.text for sentence in sentences], searcher.models.reranker.score
    present = [term for term in terms if term.is_in(stemmed(" ".join(texts)))]
    return {
        sentence: 0.3 * named + 0.7 * bare + (5 * coverage(present, sentence.text) if present else 0)
        for sentence, named, bare in zip(
            sentences, score(question, texts), score(unnamed, texts), strict=True
        )
    }


def _within_window(ranked: list[Passage]) -> list[Passage]:
    kept = ranked[:1]
    for sentence in ranked[1:]:
        if sum(passage.words for passage in kept) + sentence.words <= _READ_WORDS:
            kept.append(sentence)
    return kept


def _spans(
    question: str, paper: Paper, sentences: list[Passage], searcher: Searcher
) -> list[tuple[str, Passage, float]]:
    """(words, their sentence, margin) for the reader's guesses."""
    context = joined([*title_of(paper), *sentences])
    starts = {sentence: context.rfind(sentence.text) for sentence in sentences}
    return [
        (context[span.start : min(span.end, start + len(sentence.text))].strip(), sentence, span.margin)
        for span in searcher.models.reader.read(question, context)
        for sentence, start in starts.items()
        if start <= span.start < start + len(sentence.text)
    ]


def _features(
    finding: Finding, terms: list[Term], fit: Fit, name: str, paper: Paper, searcher: Searcher
) -> Features:
    asked, home, span, text = finding.asked, finding.passages[0], finding.span, full_text(paper)
    focus = [t for t in searcher.lexicon.terms(asked.focus) if t.spellings[0] not in _UNINFORMATIVE]
    names = [t for t in terms if t.is_name and t.papers <= max(3, searcher.catalog.count() / 4)]
    at = home.text.find(span)
    nearby = " ".join([*home.text[:at].split()[-4:], span, *home.text[at + len(span) :].split()[:4]])
    premise = joined([*(title_of(paper) if squash(name) not in squash(home.text) else []), home])
    entailment = searcher.models.checker.infer(premise, _statement(finding)).entailment if span else 0.0
    is_number = asked.wanted in ("count", "amount")
    is_elsewhere = _is_measure_elsewhere(asked, focus, home)
    # Without spaces, so that "preheating" is found in "pre-heated"; short stems would be found anywhere.
    long_stems = [stem for stem in content_stems(asked.focus) if len(stem) > 4]
    is_unheard_of = (
        is_elsewhere and not coverage(focus, text) and not any(s in squash(text) for s in long_stems)
    )
    fits = fit(span, home) and not is_unheard_of
    return {
        "margin": max(-10, min(10, finding.margin)) / 10,
        "entailed": math.log(max(entailment, 0.002) / max(1 - entailment, 0.002)) / 6,
        "relevance": searcher.models.reranker.score(finding.question, [premise])[0] / 10,
        "lacks_name": float(coverage(names, text) < 1),
        "coverage": coverage(terms, text),
        "sentence_coverage": coverage(terms, home.text),
        "focus_nearby": coverage(focus[-1:], nearby) if focus else 0.5,
        "count_of_other": float(asked.wanted == "count" and coverage(focus[-1:], nearby) < 1),
        "measure_elsewhere": float(is_elsewhere),
        "no_number": float(is_number and not fits),
        "no_name": float(asked.wanted == "thing" and not fits and fit.needs_name),
        "no_name_at_all": float(fit.needs_name and not any(map(fit.is_in, finding.passages))),
        "nameless_thing": float(asked.wanted == "thing" and not fits and not fit.needs_name),
        "is_explanation": float(asked.wanted == "explanation"),
    }


def _is_measure_elsewhere(asked: Asked, focus: list[Term], home: Passage) -> bool:
    """Asked for a "failure rate", the sentence has a number, but none of those words."""
    said = stemmed(home.text)
    return asked.wanted == "amount" and len(focus) > 1 and not any(term.is_in(said) for term in focus)


def _statement(finding: Finding) -> str:
    """Question and answer as one sentence, for the entailment model."""
    question, span, focus = finding.question.rstrip("?"), finding.span, finding.asked.focus
    fronted = re.search(r"\b(?:do|does|did|(is|are|was|were|has|have)) (.+)", question)
    if finding.asked.wanted == "count":
        answer = span if set(content_stems(focus)[-1:]) <= set(stems(span)) else f"{span} {focus}"
        return f"{fronted[2]} {answer}." if fronted and not fronted[1] else f"There are {answer}."
    if fronted and not fronted[1]:
        return f"The {focus} that {fronted[2]} is {span}." if focus else f"{fronted[2]} {span}."
    rest = re.sub(r"^(?:what|which|how)(?:['’]s| is| are)?(?: the)? ", "", question, flags=re.IGNORECASE)
    return f"The {rest} is {span}."
