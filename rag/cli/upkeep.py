"""The commands that run and look after the library and its servers."""

from typing import Annotated

import typer

from rag.cli.program import Json, print_json, run
from rag.cli.terminal import say
from rag.requests import GetStatus, Reindex
from rag.service.client import dismiss, running_service
from rag.settings import load_settings


def serve(
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Beyond loopback, set RAG_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 7860,
) -> None:
    """Run the chat, the HTTP API and MCP in the foreground."""
    from rag.ui.server import serve_web

    serve_web(load_settings(), host, port)


def status(as_json: Json = False) -> None:
    """Show what is stored and what is running."""
    found, service = run(GetStatus()), running_service(load_settings().home)
    found.service = service.pid if service else None
    if as_json:
        return print_json(found.model_dump())
    say(f"Library   {found.home} (format {found.format})")
    say(
        f"Papers    {found.papers:,} ({found.untitled:,} untitled, {found.awaiting_vectors:,} awaiting "
        "vectors)"
    )
    for source, count in found.sources.items():
        say(f"Source    {source} ({count:,})")
    for query in found.saved_queries:
        say(f"Query     {query}")
    say(f"Embedder  {found.embedder}\nWriter    {found.model}\nOllama    {found.ollama or 'not running'}")
    say(f"Service   {f'process {found.service}' if found.service else 'not running'}")


def stop(as_json: Json = False) -> None:
    """Stop the service, and any Ollama that ask-papers started."""
    from rag.models.ollama_server import stop_server

    settings = load_settings()
    stopped = {"service": bool(dismiss(settings.home, "now")), "ollama": stop_server(settings.cache)}
    if as_json:
        return print_json(stopped)
    names = [
        name
        for name, was_running in zip(("the service", "Ollama"), stopped.values(), strict=True)
        if was_running
    ]
    say(f"Stopped {' and '.join(names)}." if names else "Nothing was running.")


def reindex(as_json: Json = False) -> None:
    """Make all vectors again from the catalog."""
    found = run(Reindex())
    if as_json:
        return print_json(found.model_dump())
    say(f"Reindexed {found.papers:,} papers with {found.embedder}.")
