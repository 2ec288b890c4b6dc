"""The `rag eval` command."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from rag.cli.program import Json, Model, QuotesOnly, print_json
from rag.cli.terminal import say, warn
from rag.errors import UsageError
from rag.settings import load_settings


def _path(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def evaluate(
    out: Annotated[Path, _path("DIR", "For the reports; an unfinished run there is resumed.")],
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]")] = None,
    answers: Annotated[Path | None, _path("FILE", "Score these recorded answers instead of asking.")] = None,
    thresholds: Annotated[Path | None, _path("FILE", "A gate other than the bundled one.")] = None,
    against: Annotated[Path | None, _path("DIR", "Compare with this earlier run.")] = None,
    beir: Annotated[Path | None, _path("DIR", "Score search on this BEIR data set instead.")] = None,
    split: Annotated[str | None, _path("NAME", "Its qrels; by default test, dev or train.")] = None,
    model: Model = None,
    quotes_only: QuotesOnly = False,
    as_json: Json = False,
) -> None:
    """Score a question set; exit 1 if the gate fails."""
    from rag.evaluation import reports, run

    settings = load_settings()
    settings.model = model or settings.model
    if split and not beir:
        raise UsageError("--split names the qrels of a BEIR data set. Add --beir DIR.")
    if beir and (file or answers or thresholds or against):
        raise UsageError("--beir scores search alone. Drop FILE, --answers, --thresholds and --against.")
    if beir:
        from rag.evaluation.beir import score_search

        out.mkdir(parents=True, exist_ok=True)
        scores = score_search(beir, split, settings)
        (out / "search.json").write_text(json.dumps(scores))
        return print_json(scores) if as_json else say("\n".join(f"{k:<8} {v}" for k, v in scores.items()))
    report = run.evaluate(run.Job(out, file, answers, thresholds, against, quotes_only), settings)
    for name, error in list(report.errors.items())[:5]:
        warn(f"Error: {name}: {error}")
    if as_json:
        print_json(report.model_dump())
    else:
        say(reports.summary(report, out))
    raise typer.Exit(int(not report.passed))
