"""Writes a run as JSON, Markdown, JUnit XML and one HTML page."""

from pathlib import Path

from rag.evaluation.gate import Report
from rag.evaluation.metrics import METRICS, Figure
from rag.evaluation.scoring import Row
from rag.text.markup import render


def write_reports(report: Report, rows: list[Row], out: Path) -> None:
    (out / "report.json").write_text(report.model_dump_json(indent=1), "utf-8")
    shares = [name for name in report.metrics if METRICS[name].summary == "share"]
    for name in ("report.md", "report.html", "junit.xml"):
        page = render(
            name, report=report, rows=sorted(rows, key=_badness, reverse=True), shares=shares, figure=figure
        )
        (out / name).write_text(page, "utf-8")


def summary(report: Report, out: Path) -> str:
    gate = {c.metric: f"{c.demand} {'passed' if c.passed else 'FAILED'}" for c in report.gate}
    lines = [
        f"{name:<21} {figure(f):<18} n={f.n:<4} {gate.get(name, '')}" for name, f in report.metrics.items()
    ]
    if report.left_out:
        lines.append(f"Left out, with nothing to measure them on: {', '.join(report.left_out)}.")
    for change in report.changes or []:
        word = "Better" if change.is_better else "Worse"
        lines.append(f"{word}: {change.name}, {change.before:.2f} → {change.after:.2f}")
    if report.errors:
        lines.append(f"Rows that could not be scored: {len(report.errors)}.")
    return "\n".join(
        [*lines, f"The gate {'passed' if report.passed else 'FAILED'}. See {out / 'report.html'}."]
    )


def figure(measured: Figure) -> str:
    if measured.low == measured.high:
        return f"{measured.value:g}"
    digits = 2 if measured.high < 10 else 0
    return f"{measured.value:.{digits}f} ({measured.low:.{digits}f}–{measured.high:.{digits}f})"


def _badness(row: Row) -> tuple[bool, int, float]:
    unsupported = sum(not claim.is_supported for claim in row.claims)
    return bool(row.error), unsupported, 0 if row.score is None else 1 - row.score
