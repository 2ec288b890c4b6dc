"""What `ask` and `rag` share: their options, their way to the library, and how they end."""

import json
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from rag.cli.terminal import Reporter, warn
from rag.errors import UsageError, explain
from rag.events import listening
from rag.requests import Backend, Request, Result
from rag.service.client import ServiceClient
from rag.settings import load_settings

Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="Papers from this year, month or day on.")]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="Papers up to its end.")]
Author = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Papers by this author; repeatable.")]
Batch = Annotated[
    Path | None, typer.Option(metavar="FILE", help="JSON Lines in, one JSON object a line out.")
]
Model = Annotated[str | None, typer.Option(metavar="NAME", help="An Ollama model, or hf:OWNER/NAME.")]
QuotesOnly = Annotated[bool, typer.Option("--quotes-only", help="Answer with quotes, without the LLM.")]
DEBUG_HELP = "Add --debug to any command to see the traceback of an error."


def new_app(**options: Any) -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        **options,
    )


@contextmanager
def library() -> Iterator[Backend]:
    with closing(ServiceClient(load_settings())) as backend:
        yield backend


def run(request: Request[Result]) -> Result:
    with library() as backend:
        return backend.run(request)


def print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields), flush=True)


def execute(app: typer.Typer, name: str) -> None:
    arguments = [argument for argument in sys.argv[1:] if argument != "--debug"]
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        with closing(Reporter()) as reporter, listening(reporter):
            status = app(arguments or ["--help"], prog_name=name, standalone_mode=False)
            sys.stdout.flush()
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except BrokenPipeError:  # As under `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except Exception as error:
        if "--debug" in sys.argv:
            traceback.print_exc()
        if hasattr(error, "format_message"):  # The parser's own errors.
            error = UsageError(f"{error.format_message()} See `{name} --help`.")
        warn(f"Error: {explain(error)}")
        status = 2 if isinstance(error, UsageError) else 1
    sys.exit(status or (0 if arguments else 2))
