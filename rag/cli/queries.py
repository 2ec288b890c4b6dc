"""The commands that look things up without the LLM."""

from typing import Annotated

import typer

from rag.cli.answers import say_sources
from rag.cli.batch import one_of, run_batch
from rag.cli.program import Author, Batch, Json, Since, Until, print_json, run
from rag.cli.terminal import say, say_paper, warn
from rag.requests import Check, Search


def search(
    query: Annotated[list[str] | None, typer.Argument(metavar="QUERY")] = None,
    k: Annotated[int, typer.Option("-k", "--k", metavar="N", help="How many papers.")] = 10,
    since: Since = None,
    until: Until = None,
    author: Author = None,
    as_json: Json = False,
    batch: Batch = None,
) -> None:
    """Rank papers by relevance."""

    def request(text: str) -> Search:
        return Search(query=text, k=k, since=since, until=until, author=author)

    text = one_of(query, batch, "query")
    if batch:
        request("-")  # A bad option is a mistake in the command, not in each row.
        run_batch(batch, "question", lambda row: request(row["question"]))
    result = run(request(text))
    if as_json:
        return print_json({"id": None} | result.model_dump())
    for rank, paper in enumerate(result.papers, 1):
        say_paper(paper, f"{rank:>2}. ")
    if not result.papers:
        warn("No paper matches.")


def check(
    claim: Annotated[list[str] | None, typer.Argument(metavar="CLAIM")] = None,
    paper: Annotated[str | None, typer.Option(metavar="ID", help="Against this paper alone.")] = None,
    as_json: Json = False,
    batch: Batch = None,
) -> None:
    """Say whether the papers support or contradict a claim."""
    text = one_of(claim, batch, "claim")
    if batch:
        run_batch(batch, "claim", lambda row: Check(claim=row["claim"], paper=row.get("paper") or paper))
    result = run(Check(claim=text, paper=paper))
    if as_json:
        return print_json({"id": None} | result.model_dump())
    say(result.verdict.replace("_", " ").capitalize(), bold=True)
    say_sources([(source, result.citations) for source in result.sources])
