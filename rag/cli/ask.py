"""The `ask` command."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from pydantic import TypeAdapter

from rag.answer import Answer
from rag.cli import program
from rag.cli.answers import LiveAnswer
from rag.cli.batch import one_of, run_batch
from rag.cli.terminal import say, warn
from rag.errors import UsageError
from rag.events import current_listener, listening
from rag.requests import REMEMBERED_TURNS, Ask
from rag.settings import load_settings

app = program.new_app()
_CONVERSATION = TypeAdapter(list[Answer])


@app.command(epilog=program.DEBUG_HELP)
def ask(
    question: Annotated[
        list[str] | None, typer.Argument(metavar="QUESTION", help="In your own words.")
    ] = None,
    since: program.Since = None,
    until: program.Until = None,
    author: program.Author = None,
    model: program.Model = None,
    quotes_only: program.QuotesOnly = False,
    follows_up: Annotated[
        bool, typer.Option("--continue", "-c", help="Follow up the last question.")
    ] = False,
    everything: Annotated[bool, typer.Option("--all", help="The whole list, not its best 20.")] = False,
    table: Annotated[
        str | None, typer.Option(metavar="COLUMNS", help='A row a paper: "dataset, result".')
    ] = None,
    bibtex: Annotated[bool, typer.Option("--bibtex", help="Print the sources as BibTeX instead.")] = False,
    as_json: program.Json = False,
    batch: program.Batch = None,
) -> None:
    """Answer a question from the library's abstracts, with a quote for every sentence."""
    text = one_of(question, batch, "question")
    if (bibtex and (as_json or batch)) or (follows_up and batch):
        raise UsageError("--bibtex does not go with --json or --batch, nor --continue with --batch.")
    options = {"since": since, "until": until, "author": author, "model": model}
    options |= {"quotes_only": quotes_only, "all": everything, "table": table}  # type: ignore[dict-item]
    if batch:
        Ask(question="-", **options)  # A bad option is a mistake in the command, not in each row.
        run_batch(
            batch,
            "question",
            lambda row: Ask(
                question=row["question"], history=row.get("history") or [], strict=True, **options
            ),
        )
    memory = load_settings().home / "conversation.json"
    history = _recall(memory) if follows_up else []
    request = Ask(question=text, history=history, **options)
    live = LiveAnswer(current_listener(), is_table=bool(table))
    with listening(current_listener() if as_json or bibtex else live):
        answer = program.run(request)
    with suppress(OSError):  # The answer is worth more than the next follow-up.
        memory.write_bytes(_CONVERSATION.dump_json([*history, answer][-REMEMBERED_TURNS:]))
    if as_json:
        program.print_json(answer.model_dump())
    elif bibtex:
        from rag.export import export

        warn(answer.text)
        say(export(answer.sources, "bibtex"), newline=False)
    else:
        live.finish(answer)


def _recall(memory: Path) -> list[Answer]:
    try:
        return _CONVERSATION.validate_json(memory.read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError("There is no earlier question to continue. Ask without --continue.") from error


def main() -> None:
    program.execute(app, "ask")
