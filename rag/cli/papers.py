"""The commands that bring papers in, show them and take them out."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated, Literal

import typer

from rag.cli.program import Json, print_json, run
from rag.cli.terminal import indented, say, warn
from rag.paper import display_title
from rag.requests import Add, ListPapers, Remove, Sync, anchored
from rag.results import AddReport

Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...")]
_SKIPS_SHOWN = 20


def add(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...")],
    date_order: Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How to read 03/04/2024.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="If not UTF or Windows-1252.")] = None,
    as_json: Json = False,
) -> None:
    """Add files, folders, arxiv:ID, or - for standard input."""
    with tempfile.TemporaryDirectory() as folder:
        piped = Path(folder, "stdin")
        if "-" in paths:
            with piped.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
        given = [str(piped) if path == "-" else anchored(path) for path in paths]
        report = run(Add(paths=given, names={str(piped): "stdin"}, date_order=date_order, encoding=encoding))
    _report(report, as_json)


def sync(
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]")] = None, as_json: Json = False
) -> None:
    """Save an arXiv query and fetch what is new; without one, run all."""
    _report(run(Sync(query=query)), as_json)


def list_papers(
    new: Annotated[bool, typer.Option("--new", help="Only what the last sync brought.")] = False,
    as_json: Json = False,
) -> None:
    """List the papers, newest first."""
    papers = run(ListPapers(new=new)).papers
    for paper in papers:
        if as_json:
            print_json(paper.model_dump())
        else:
            say(f"{paper.id:<12} {paper.date or '':<10}  {display_title(paper)}")
    if not papers:
        warn("The last sync brought nothing." if new else "The library is empty. Add papers with `rag add`.")


def show(paper_id: Annotated[str, typer.Argument(metavar="ID")], as_json: Json = False) -> None:
    """Show one paper."""
    paper = run(ListPapers(ids=[paper_id])).papers[0]
    if as_json:
        return print_json(paper.model_dump())
    say(display_title(paper), bold=True)
    for name, value in paper.model_dump(exclude={"title", "abstract"}).items():
        if value:
            say(f"{name}: {', '.join(value) if isinstance(value, list) else value}")
    say(f"\n{indented(paper.abstract or '(no abstract)', '')}")


def remove(
    ids: Ids = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="All that came only from this file or query, or seeds.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Remove papers."""
    if source and Path(source).name != source and Path(source).parent.is_dir():
        source = anchored(source)  # A bare name is matched against the stored names.
    result = run(Remove(ids=ids or [], source=source))
    print_json(result.model_dump()) if as_json else say(f"Removed: {result.removed:,}.")


def export(
    ids: Ids = None,
    format: Annotated[
        Literal["bibtex", "ris", "csl", "jsonl"], typer.Option(case_sensitive=False)
    ] = "bibtex",
) -> None:
    """Write papers, or the whole library, to standard output."""
    from rag.export import export as write

    sys.stdout.buffer.write(write(run(ListPapers(ids=ids or [])).papers, format).encode())


def _report(report: AddReport, as_json: bool) -> None:
    if as_json:
        print_json(report.model_dump())
    else:
        for skipped in report.skipped[:_SKIPS_SHOWN]:
            warn(f"Skipped {skipped.where}: {skipped.reason}.")
        if len(report.skipped) > _SKIPS_SHOWN:
            warn("With --json, every skipped record is listed.")
        if report.added + report.merged + report.unchanged or not report.failed:
            say(report.summary())
    for failure in report.failed:
        warn(f"Error: {failure.where}: {failure.reason}.")
    raise typer.Exit(int(bool(report.failed)))
