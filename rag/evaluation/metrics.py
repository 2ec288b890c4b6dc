"""Each metric is a list of observations that a row contributes. docs/evaluation.md defines them."""

import math
import statistics
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

from rag.answer import Answer
from rag.evaluation.scoring import Row
from rag.evaluation.shown import pasted_abstracts

_Z = 1.96


class Figure(BaseModel):
    """`low` and `high` bound a 95% confidence interval; `n` counts the observations."""

    value: float
    low: float
    high: float
    n: int


class Metric(NamedTuple):
    observe: Callable[[Row, Answer], Sequence[float]]
    summary: Literal["share", "total", "median"] = "share"
    lower_is_better: bool = False


def _when(condition: object, value: float | None) -> list[float]:
    return [float(value)] if condition and value is not None else []


def _is_written(row: Row) -> bool:
    return any(claim.kind == "written" for claim in row.claims)


def _successes(hits: int | None, total: int) -> list[float]:
    return [] if hits is None else [1.0] * hits + [0.0] * (total - hits)


def _usual(row: Row) -> bool:
    return bool(row.question.answerable) and not row.question.is_detail


METRICS: dict[str, Metric] = {
    "faithful_drafts": Metric(lambda r, a: [draft.is_supported for draft in r.drafts]),
    "faithful_written": Metric(lambda r, a: [c.is_supported for c in r.claims if c.kind == "written"]),
    "faithful_shown": Metric(lambda r, a: [claim.is_supported for claim in r.claims]),
    "invented_numbers": Metric(lambda r, a: [len(claim.invented) for claim in r.claims], "total", True),
    "pasted_abstracts": Metric(lambda r, a: _when(r.claims, pasted_abstracts(a)), "total", True),
    "answers_written": Metric(lambda r, a: _when(a.status == "answered", _is_written(r))),
    "facts_written": Metric(
        lambda r, a: _when(a.status == "answered" and r.question.kind == "fact", _is_written(r))
    ),
    "citation_precision": Metric(
        lambda r, a: _successes(r.gold_cited, r.gold_cited + r.others_cited) if r.question.gold else []
    ),
    "citation_recall": Metric(lambda r, a: _successes(r.gold_cited, len(r.question.gold))),
    "retrieval_recall": Metric(lambda r, a: _successes(r.gold_retrieved, len(r.question.gold))),
    "right": Metric(lambda r, a: _when(_usual(r) and r.question.kind != "list", r.score)),
    "list_f1": Metric(lambda r, a: _when(r.question.kind == "list", r.score)),
    "unanswerable_refused": Metric(
        lambda r, a: _when(r.question.answerable is False and not r.question.is_detail, r.score)
    ),
    "answerable_refused": Metric(
        lambda r, a: _when(_usual(r), a.status == "not_found"), lower_is_better=True
    ),
    "unlabelled_refused": Metric(
        lambda r, a: _when(r.question.answerable is None, a.status == "not_found"), lower_is_better=True
    ),
    "details_refused": Metric(
        lambda r, a: _when(r.question.answerable is False and r.question.is_detail, r.score)
    ),
    "details_right": Metric(lambda r, a: _when(r.question.answerable and r.question.is_detail, r.score)),
    "prompt_tokens": Metric(lambda r, a: _when(a.usage.prompt_tokens, a.usage.prompt_tokens), "median", True),
    "output_tokens": Metric(lambda r, a: _when(a.usage.output_tokens, a.usage.output_tokens), "median", True),
    "seconds": Metric(lambda r, a: _when(a.timings.total, a.timings.total), "median", True),
}


def measure(rows: list[Row]) -> dict[str, Figure]:
    """Without the metrics that these rows give no observation of."""
    figures = {}
    for name, metric in METRICS.items():
        values = sorted(
            v for row in rows if row.answer and not row.error for v in metric.observe(row, row.answer)
        )
        if values:
            value, low, high = (round(float(x), 4) for x in _SUMMARIES[metric.summary](values))
            figures[name] = Figure(value=value, low=low, high=high, n=len(values))
    return figures


def _share(values: list[float]) -> tuple[float, float, float]:
    """With Wilson's interval, which stays honest near 0 and 1."""
    n, mean = len(values), statistics.fmean(values)
    centre, spread = mean + _Z**2 / (2 * n), _Z * math.sqrt(mean * (1 - mean) / n + _Z**2 / (4 * n**2))
    return mean, max(0, centre - spread) / (1 + _Z**2 / n), min(1, (centre + spread) / (1 + _Z**2 / n))


def _median(values: list[float]) -> tuple[float, float, float]:
    """With the interval of order statistics."""
    outer = max(0, math.floor((len(values) - _Z * math.sqrt(len(values))) / 2) - 1)
    return statistics.median(values), values[outer], values[-1 - outer]


_SUMMARIES: dict[str, Callable[[list[float]], tuple[float, float, float]]] = {
    "share": _share,
    "median": _median,
    "total": lambda values: (sum(values), sum(values), sum(values)),
}
