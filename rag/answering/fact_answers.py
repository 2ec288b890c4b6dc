"""Answers about particular papers: a fact, a record's field, a comparison, a table."""

import re
from dataclasses import dataclass

from rag.answer import Claim, Table
from rag.answering.asked import SUBJECT, split_description
from rag.answering.compose import Composer, with_antecedent, with_name
from rag.answering.facts import Finding, find_fact, summary
from rag.answering.identify import candidates_for, matches
from rag.answering.plan import Plan
from rag.answering.records import field_sentence
from rag.answering.write import Drafter
from rag.events import Candidates, emit
from rag.paper import Paper, display_title, full_text
from rag.retrieval.naming import label
from rag.retrieval.passages import Passage
from rag.retrieval.search import Searcher
from rag.retrieval.terms import coverage
from rag.text.words import content_stems, stems

_WORDS_A_PAPER = 78
_FEWEST_WORDS = 4  # Anything shorter is a heading.
_COMPARING = re.compile(
    r"\b(?:compared?|comparison|differences?|differs?|different|between|both|each|respectively|the two)\b",
    re.I,
)


@dataclass
class Subject:
    """`template` is the question, with SUBJECT where it names the paper."""

    row: int
    paper: Paper
    name: str
    template: str


class FactAnswers:
    def __init__(self, searcher: Searcher, drafter: Drafter, composer: Composer) -> None:
        self._searcher, self._drafter, self._composer = searcher, drafter, composer

    def subjects(self, plan: Plan) -> list[Subject]:
        """Refuses the question, and returns nothing, if it is about no paper in the library."""
        if not plan.subjects:
            described = [self._described(side, plan) for side in plan.sides or [plan.question]]
            return [] if None in described else [subject for subject in described if subject]
        start, end = plan.subjects[0].start, plan.subjects[-1].end
        template = plan.question[:start] + (SUBJECT if end > start else "") + plan.question[end:]
        template = re.sub(rf"\b(?:the|that) {SUBJECT} (?:\S+ ){{0,3}}?paper\b", SUBJECT, template)
        papers = self._searcher.catalog.papers(mention.row for mention in plan.subjects)
        emit(Candidates(papers=list(papers.values())))
        if not papers:
            self._composer.no_paper([])
        return [
            Subject(m.row, papers[m.row], m.name if m.name != "it" else self._name(papers[m.row]), template)
            for m in plan.subjects
            if m.row in papers
        ]

    def fact(self, subject: Subject) -> None:
        finding = find_fact(subject.template, subject.name, subject.paper, self._searcher)
        if finding.is_stated:
            self._state(subject, finding)
        else:
            self._composer.not_stated(subject.paper, finding.passages)

    def record(self, subjects: list[Subject]) -> None:
        lacking = []
        for subject in subjects:
            field, sentence = field_sentence(subject.template, subject.paper)
            if sentence:
                self._composer.record([subject.paper], sentence, bullet=len(subjects) > 1)
            else:
                lacking.append(f"The library has no {field} for “{display_title(subject.paper)}”.")
        if len(lacking) < len(subjects):
            self._composer.answer.notes += lacking
        else:
            opening = summary(subjects[0].paper)[:1]
            self._composer.not_stated(subjects[0].paper, opening)
            self._composer.answer.text = " ".join(
                [*lacking, *(f"The paper says: “{p.text}”" for p in opening)]
            )

    def compare(self, subjects: list[Subject]) -> None:
        """Each paper is read by itself, so that no number can cross over."""
        for subject in subjects:
            template = _one_side(subject.template)
            finding = find_fact(template, subject.name, subject.paper, self._searcher)
            terms = self._searcher.lexicon.terms(template)
            text = full_text(subject.paper)
            absent = [term.text for term in terms if term.is_name and not coverage([term], text)]
            if absent:
                self._composer.answer.notes.append(
                    f"The abstract of {subject.name} does not mention {absent[0]}."
                )
            passages = [
                *finding.passages[:1],
                *summary(subject.paper, subject.name)[:1],
                *finding.passages[1:2],
            ]
            self._composer.quoted(subject.paper, _within(passages, _WORDS_A_PAPER - 4), bullet=True)

    def table(self, papers: list[Paper], columns: list[str]) -> None:
        rows: list[list[Claim | None]] = []
        for paper in papers:
            rows.append([self._composer.record([paper], self._composer.name(paper), bullet=True)])
            for column in columns:
                template = f"what is the {column} of {SUBJECT}"
                subject = Subject(0, paper, self._name(paper), template)
                finding = find_fact(template, subject.name, paper, self._searcher)
                rows[-1].append(self._cell(subject, finding) if finding.is_stated else None)
        self._composer.answer.table = Table(columns=["paper", *columns], rows=rows)

    def _name(self, paper: Paper) -> str:
        return label(paper, self._searcher) or "the paper"

    def _described(self, question: str, plan: Plan) -> Subject | None:
        candidates = candidates_for(question, plan.allowed, self._searcher)
        emit(Candidates(papers=[found.paper for found in candidates]))
        ranked = matches(question, candidates, self._searcher)
        is_only_choice = len(plan.allowed or ()) == 1 and plan.filters.authors
        if not ranked or (ranked[0].score <= 0 and not is_only_choice):
            self._composer.no_paper([match.found.paper for match in ranked])
            return None
        found = ranked[0].found
        return Subject(found.row, found.paper, "the paper", split_description(question)[1])

    def _state(self, subject: Subject, finding: Finding) -> None:
        paper, best, composer = subject.paper, finding.passages[0], self._composer
        if finding.asked.presumes:
            # A small model repeats whatever a question presumes, so only the paper's own words are given.
            composer.quoted(
                paper, _within(finding.passages[:3], _WORDS_A_PAPER - len(composer.name(paper).split()))
            )
            composer.answer.notes.append(
                "The question presumes something; these are the abstract's own words on it."
            )
            return
        evidence, sentence = self._written(subject, finding)
        if sentence:
            composer.written(paper, sentence, evidence)
        # Without a sure, short answer, the next best passages are worth their room.
        room = _WORDS_A_PAPER - len((composer.answer.text or composer.name(paper)).split())
        rest = [] if finding.is_sure else [p for p in finding.passages[1:3] if p.words >= _FEWEST_WORDS]
        if finding.asked.wanted in ("count", "amount"):
            rest = [passage for passage in rest[:1] if re.search(r"\d", passage.text)]
        first = [] if sentence else _within(with_antecedent(paper, best)[::-1], room)
        composer.quoted(paper, _within([*first, *rest], room, at_least=0 if sentence else 1))

    def _written(self, subject: Subject, finding: Finding) -> tuple[list[Passage], str | None]:
        """The sentence must hold the reader's answer; true but beside the point is not good enough."""
        name = subject.name if subject.name != "the paper" else ""
        evidence = with_name(subject.paper, with_antecedent(subject.paper, finding.passages[0])[::-1], name)
        question = finding.question
        if finding.asked.wanted == "summary":
            question = f"What is {name}?" if name else "What do the authors do?"
        sentence = self._drafter.write(question, evidence)
        wanted = set(content_stems(finding.span)) - set(stems(question))
        is_to_the_point = sentence and len(wanted & set(stems(sentence))) >= 0.7 * len(wanted)
        return evidence, sentence if is_to_the_point else None

    def _cell(self, subject: Subject, finding: Finding) -> Claim:
        evidence, sentence = self._written(subject, finding)
        if sentence:
            return self._composer.written(subject.paper, sentence, evidence)
        return self._composer.quoted(subject.paper, finding.passages[:1])[0]


def _one_side(template: str) -> str:
    """The question for one of the compared papers."""
    template = re.sub(
        r",? (?:how|what) (?:do|are|is) (?:they|the) (?:differ\w*|compare)\W*$", "", template, flags=re.I
    )
    if asking := re.fullmatch(rf"{SUBJECT}\s*[,:–—-]\s*(.+)", template):
        template = re.sub(r"\b(?:each|they)\b", SUBJECT, asking[1], count=1)
    question = " ".join(_COMPARING.sub("", template).split())
    return question if content_stems(question) else SUBJECT


def _within(passages: list[Passage], words: int, at_least: int = 1) -> list[Passage]:
    kept = passages[:at_least]
    for passage in passages[at_least:]:
        if passage not in kept and sum(p.words + 1 for p in [*kept, passage]) <= words:
            kept.append(passage)
    return kept
