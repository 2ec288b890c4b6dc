"""Fits rag/answering/weights.json by logistic regression, on the question sets in SETS.

python -m evals.fit
"""

import json
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from rag.answer import Filters
from rag.answering import weights
from rag.answering.asked import split_description
from rag.answering.compose import Composer
from rag.answering.criteria import read_criterion
from rag.answering.fact_answers import FactAnswers
from rag.answering.facts import find_fact
from rag.answering.identify import candidates_for, matches
from rag.answering.lists import Selector
from rag.answering.plan import Plan, make_plan, widen
from rag.answering.write import Drafter
from rag.engine import Engine
from rag.evaluation.questions import Question, is_named, read_questions
from rag.evaluation.run import seed_library
from rag.paper import Paper
from rag.requests import Ask
from rag.settings import load_settings

SETS = [
    Path(__file__).parent / "questions" / f"{name}.jsonl" for name in ("questions", "details", "development")
]
# How much more a wrong "no" costs than a wrong "yes".
COST_OF_NO = {"described": 3.0, "stated": 1.5, "listed": 1.5}


class Example(NamedTuple):
    question: str
    paper: Paper
    features: weights.Features
    label: bool


def named(labels: list[str], paper: Paper) -> bool:
    return any(is_named(label, paper) for label in labels)


def described(question: Question, plan: Plan, engine: Engine) -> list[Example]:
    about = question.gold + (question.ok if question.is_detail else [])
    if plan.subjects or (question.is_detail and not about):
        return []
    found = matches(
        plan.question, candidates_for(plan.question, plan.allowed, engine.searcher), engine.searcher
    )
    return [Example(question.question, m.found.paper, m.features, named(about, m.found.paper)) for m in found]


def stated(question: Question, plan: Plan, engine: Engine) -> list[Example]:
    about = question.gold + (question.ok if question.is_detail else [])
    searcher, text = engine.searcher, question.question
    if plan.subjects:
        drafter = Drafter(Ask(question=text, quotes_only=True), engine.settings, engine.models)
        subject = FactAnswers(searcher, drafter, Composer(text, searcher)).subjects(plan)[0]
        paper, name, template = subject.paper, subject.name, subject.template
    elif papers := [f.paper for f in searcher.candidates(plan.question, 20) if named(about, f.paper)]:
        paper, name, template = papers[0], "the paper", split_description(plan.question)[1]
    else:
        return []
    features = find_fact(template, name, paper, searcher).features
    return [Example(text, paper, features, bool(question.answerable))] if features else []


def listed(question: Question, plan: Plan, engine: Engine) -> list[Example]:
    criterion = read_criterion(plan.question)
    if not criterion.topics or criterion.is_mention or plan.kind == "latest":
        return []
    selector = Selector(criterion, engine.searcher, plan.allowed, thorough=True)
    entries = selector.judge(selector.candidates(20))
    return [
        Example(question.question, entry.paper, entry.features, named(question.gold, entry.paper))
        for entry in entries
        if not named(question.ok, entry.paper)
    ]


def collect(engine: Engine) -> dict[str, list[Example]]:
    examples: dict[str, list[Example]] = {decision: [] for decision in COST_OF_NO}
    for question in read_questions(SETS):
        plan = widen(make_plan(question.question, Filters(), engine.searcher))
        if question.history or plan.kind in ("compare", "record"):
            continue
        if plan.kind == "fact":
            examples["described"] += described(question, plan, engine)
            examples["stated"] += stated(question, plan, engine)
        else:
            examples["listed"] += listed(question, plan, engine)
    return examples


def fit(decision: str, examples: list[Example]) -> weights.Features:
    names = list(examples[0].features)
    x = np.array([[example.features[name] for name in names] for example in examples])
    y = np.array([example.label for example in examples])
    model = LogisticRegression(C=3, class_weight={True: COST_OF_NO[decision], False: 1}, max_iter=1000)
    guessed = np.zeros_like(y)
    for train, test in GroupKFold(10).split(x, y, [example.question for example in examples]):
        guessed[test] = model.fit(x[train], y[train]).predict(x[test])
    print(
        f"{decision}, cross-validated by question: {(guessed & y).sum()} of {y.sum()} yes, "
        f"{(~guessed & ~y).sum()} of {(~y).sum()} no"
    )
    model.fit(x, y)
    fitted = zip(["bias", *names], [*model.intercept_, *model.coef_[0]], strict=True)
    return {name: round(float(weight), 2) for name, weight in fitted}


def main() -> None:
    with closing(Engine(seed_library(load_settings()))) as engine:
        engine.seed_if_new()
        fitted = {decision: fit(decision, examples) for decision, examples in collect(engine).items()}
    weights.FILE.write_text(json.dumps(fitted, indent=1) + "\n")


if __name__ == "__main__":
    main()
