"""One request a line in, one result a line out. A row that fails does not stop the others."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer

from rag.answer import Answer
from rag.cli.program import library, print_json
from rag.cli.terminal import warn
from rag.errors import RagError, UsageError
from rag.requests import Request
from rag.text.json_lines import numbered_lines, parse_object


def one_of(words: list[str] | None, batch: Path | None, noun: str) -> str:
    """The text from the command line, which must be there unless a batch is."""
    if bool(words) == bool(batch):
        raise UsageError(f"Give either a {noun} or --batch FILE.")
    return " ".join(words or [])


def run_batch(path: Path, needed: str, request_for: Callable[[dict[str, Any]], Request[Any]]) -> None:
    has_failed = False
    with library() as backend:
        for number, line in numbered_lines(path):
            row: dict[str, Any] = {}
            try:
                row = parse_object(line)
                if not isinstance(row.get(needed), str):
                    raise ValueError(f"it has no {needed}")
                result = backend.run(request_for(row))
            except (RagError, ValueError) as error:
                has_failed = True
                result = Answer(status="error", text=f"Line {number}: {error}")
                result.question = row[needed] if isinstance(row.get(needed), str) else ""
                warn(f"Error: {path}, line {number}: {error}")
            print_json({"id": row.get("id")} | result.model_dump())
    raise typer.Exit(int(has_failed))
