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


def figure(measured: Figure) -> str:
    if measured.low == measured.high:
        return f"{measured.value:g}"
    digits = 2 if measured.high < 10 else 0
    return f"{measured.value:.{digits}f} ({measured.low:.{digits}f}–{measured.high:.{digits}f})"


def _badness(row: Row) -> tuple[bool, int, float]:
    unsupported = sum(not claim.is_supported for claim in row.claims)
    return bool(row.error), unsupported, 0 if row.score is None else 1 - row.score
