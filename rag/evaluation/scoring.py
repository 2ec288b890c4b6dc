"""Scores one answer against its question's labels."""

from pydantic import BaseModel

from rag.answer import Answer
from rag.evaluation.faithfulness import Judged
from rag.evaluation.questions import Question, is_named
from rag.evaluation.shown import WORDS_A_PAPER
from rag.paper import Paper
from rag.text.words import fold


class Row(BaseModel):
    """`score` is None without labels. `miss` names the stage at which points were lost."""

    key: str = ""
    question: Question
    answer: Answer | None = None
    error: str | None = None
    claims: list[Judged] = []
    drafts: list[Judged] = []
    score: float | None = None
    miss: str | None = None
    gold_cited: int = 0
    others_cited: int = 0
    gold_retrieved: int | None = None


def score_answer(question: Question, answer: Answer, candidates: list[Paper] | None) -> Row:
    """`candidates` is None for a recorded answer, whose retrieval is unknown."""
    numbers = {citation.source for claim in answer.claims for citation in claim.citations}
    cited = [source for source in answer.sources if source.n in numbers and answer.status == "answered"]
    row = Row(question=question, answer=answer, gold_cited=_found(question.gold, list(cited)))
    row.others_cited = sum(
        not any(is_named(n, paper) for n in question.gold + question.ok) for paper in cited
    )
    if candidates is not None:
        row.gold_retrieved = _found(question.gold, [*candidates, *cited])
    if question.kind == "unanswerable":
        row.miss = None if answer.status == "not_found" else "answered the unanswerable"
        row.score = float(not row.miss)
    elif question.gold or question.facts:
        row.miss = _miss(row, answer)
        row.score = _f1(row) if question.kind == "list" else float(not row.miss)
    return row


def _found(labels: list[str], papers: list[Paper]) -> int:
    return sum(any(is_named(label, paper) for paper in papers) for label in labels)


def _f1(row: Row) -> float:
    return 2 * row.gold_cited / (len(row.question.gold) + row.gold_cited + row.others_cited or 1)


def _miss(row: Row, answer: Answer) -> str | None:
    question = row.question
    if row.gold_retrieved is not None and row.gold_retrieved < len(question.gold):
        return "retrieval: a gold paper was not found"
    if answer.status != "answered":
        return "refused"
    if row.gold_cited < len(question.gold):
        return "selection: a gold paper was not cited"
    if question.gold and row.others_cited > (question.kind not in ("meta", "list")):
        return "selection: other papers were cited"
    if question.kind == "list":
        return None
    titles = [source.title or "" for source in answer.sources if question.kind == "meta"]
    if not _holds(question.facts, [answer.text, *titles]):
        quotes = [citation.quote or "" for claim in answer.claims for citation in claim.citations]
        is_quoted = _holds(question.facts, quotes)
        return "writing: the fact is only in a quote" if is_quoted else "sentences: no quote holds the fact"
    return "too long" if len(answer.text.split()) > WORDS_A_PAPER * max(1, len(question.gold)) else None


def _holds(facts: list[list[str]], texts: list[str]) -> bool:
    text = fold(" ".join(texts))
    return all(any(fold(spelling) in text for spelling in group) for group in facts)
