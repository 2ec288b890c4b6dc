"""Sums up a run, holds it against the thresholds, and compares it with an earlier run."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ValidationError

from rag.errors import UsageError, first_problem
from rag.evaluation.metrics import METRICS, Figure, measure
from rag.evaluation.scoring import Row


class Thresholds(BaseModel, extra="forbid"):
    at_least: dict[str, float] = {}
    at_most: dict[str, float] = {}


class Condition(BaseModel):
    metric: str
    demand: str
    value: float
    passed: bool


class Change(BaseModel):
    """Of a metric or of one question's score."""

    name: str
    before: float
    after: float
    is_better: bool


class Report(BaseModel):
    passed: bool
    model: str | None
    questions: int
    errors: dict[str, str]
    gate: list[Condition]
    left_out: list[str]
    metrics: dict[str, Figure]
    by_kind: dict[str, dict[str, Figure]]
    scores: dict[str, float]
    changes: list[Change] | None = None


def read_thresholds(path: Path) -> Thresholds:
    try:
        thresholds = Thresholds.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except (OSError, ValueError) as error:
        cause = first_problem(error) if isinstance(error, ValidationError) else error
        raise UsageError(f"Cannot read the thresholds in {path}: {cause}.") from error
    if unknown := set(thresholds.at_least | thresholds.at_most) - set(METRICS):
        raise UsageError(f"{path} names the unknown metric {min(unknown)}. Use: {', '.join(METRICS)}.")
    return thresholds


def read_report(folder: Path) -> Report:
    try:
        return Report.model_validate_json((folder / "report.json").read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(
            f"{folder} holds no readable report.json. Name the --out of a finished run."
        ) from error


def make_report(rows: list[Row], thresholds: Thresholds, earlier: Report | None = None) -> Report:
    metrics = measure(rows)
    gate = [
        Condition(
            metric=name, demand=f"{sign} {bound:g}", value=value, passed=(value - bound) * direction >= 0
        )
        for bounds, sign, direction in ((thresholds.at_least, "≥", 1), (thresholds.at_most, "≤", -1))
        for name, bound in bounds.items()
        if name in metrics
        for value in [metrics[name].value]
    ]
    errors = {row.question.id: row.error for row in rows if row.error}
    kinds = sorted({row.question.kind or "unlabelled" for row in rows})
    report = Report(
        # With no metric to hold against a threshold, nothing was shown to pass.
        passed=not errors and bool(gate) and all(condition.passed for condition in gate),
        model=next((row.answer.model for row in rows if row.answer and row.answer.model), None),
        questions=len(rows),
        errors=errors,
        gate=gate,
        left_out=[name for name in METRICS if name not in metrics],
        metrics=metrics,
        by_kind={
            k: measure([row for row in rows if (row.question.kind or "unlabelled") == k]) for k in kinds
        },
        scores={row.question.id: row.score for row in rows if row.score is not None},
    )
    report.changes = _changes(earlier, report) if earlier else None
    return report


def _changes(before: Report, after: Report) -> list[Change]:
    metrics = [
        (name, before.metrics[name].value, figure.value, METRICS[name].lower_is_better)
        for name, figure in after.metrics.items()
        if name in before.metrics
    ]
    scores = [
        (name, before.scores[name], s, False) for name, s in after.scores.items() if name in before.scores
    ]
    return [
        Change(name=name, before=old, after=new, is_better=(new < old) == lower_is_better)
        for name, old, new, lower_is_better in metrics + scores
        if old != new
    ]
