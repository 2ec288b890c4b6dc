"""The JSON API and its OpenAPI page."""

import json
from collections.abc import AsyncIterator
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, StreamingResponse
from pydantic import Field

from rag.answer import Answer
from rag.errors import BusyError, RagError, UnknownPaperError, UsageError
from rag.paper import Paper
from rag.requests import Ask, Check, ListPapers, Search
from rag.results import Listing, SearchResult, Verdict
from rag.service.desk import Desk
from rag.service.guard import refusal
from rag.service.mcp_tools import mcp_server
from rag.text.markup import render

_STATUS = {UsageError: 400, UnknownPaperError: 404, BusyError: 503}


class Question(Ask):
    # A model's name can be a path or another registry's address, which a web client must not choose.
    model: None = Field(None, description="Always the server's own.")


def api(desk: Desk) -> FastAPI:
    tools = mcp_server(desk)
    mcp_routes = tools.streamable_http_app().routes
    app = FastAPI(
        title="ask-papers",
        version=version("ask-papers"),
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN.
        redoc_url=None,
        lifespan=lambda _: tools.session_manager.run(),
    )
    app.router.routes += mcp_routes

    @app.exception_handler(RagError)
    def failed(_: Any, error: RagError) -> JSONResponse:
        return refusal(_STATUS.get(type(error), 500), str(error))

    @app.exception_handler(RequestValidationError)
    def malformed(_: Any, error: RequestValidationError) -> JSONResponse:
        problem = error.errors()[0]
        return refusal(400, f"Bad request: {'.'.join(map(str, problem['loc']))}: {problem['msg']}.")

    @app.get("/docs", include_in_schema=False)
    def docs() -> HTMLResponse:
        return HTMLResponse(render("openapi.html", spec=app.openapi()))

    @app.post("/api/ask")
    async def ask(question: Question) -> Answer:
        """Answers a question. `history` holds earlier questions, or their answers."""
        return await desk.result(question)

    @app.post("/api/ask/stream")
    async def ask_streamed(question: Question) -> StreamingResponse:
        """JSON Lines, each with an `event`: notice, progress, candidates, claim, and last done or error."""
        items = desk.stream(question)
        first = await anext(items)  # So that a refusal is still an HTTP status.
        return StreamingResponse(_lines(first, items), media_type="application/x-ndjson")

    @app.post("/api/search")
    async def search(search: Search) -> SearchResult:
        """Ranks papers, without the LLM."""
        return await desk.result(search)

    @app.post("/api/check")
    async def check(check: Check) -> Verdict:
        """Checks a claim against one paper, or the whole library."""
        return await desk.result(check)

    @app.get("/api/papers")
    async def papers(offset: int = 0, limit: int = 100) -> Listing:
        """A page of the library, newest first."""
        return await desk.result(ListPapers(offset=offset, limit=limit))

    @app.get("/api/papers/{id:path}")
    async def paper(id: str) -> Paper:
        """One paper."""
        return (await desk.result(ListPapers(ids=[id]))).papers[0]

    return app


async def _lines(first: Any, rest: AsyncIterator[Any]) -> AsyncIterator[str]:
    def line(item: Any) -> str:
        fields = item.model_dump()
        return json.dumps({"event": "done", "answer": fields} if isinstance(item, Answer) else fields) + "\n"

    yield line(first)
    try:
        async for item in rest:
            yield line(item)
    except RagError as error:
        yield json.dumps({"event": "error", "error": str(error)}) + "\n"
