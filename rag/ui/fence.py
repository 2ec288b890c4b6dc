"""Closes the parts of Gradio that would read a server path or fetch a URL for a web client."""

import json
import os
import re
from pathlib import Path

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rag.service.guard import UPLOAD_ROUTE, refusal

_GRADIO = re.compile(r"/+(?:gradio_api|file|proxy|monitoring)")
_NEEDED = re.compile(
    r"/gradio_api/(?:queue/(?:join|data)|heartbeat/\w+|cancel|reset|upload|upload_progress|info|app_id)/?"
)


class Fence:
    def __init__(self, app: ASGIApp, uploads: Path) -> None:
        self._app, self._uploads = app, uploads.resolve()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        if not _GRADIO.match(path) or path == UPLOAD_ROUTE:
            return await self._app(scope, receive, send)
        if not _NEEDED.fullmatch(path):
            return await refusal(403, "This route is closed. The API is at /docs.")(scope, receive, send)
        body = await Request(scope, receive).body()
        if not self._names_only_uploads(body):
            return await refusal(403, "Only an uploaded file can be named.")(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, replay, send)

    def _names_only_uploads(self, body: bytes) -> bool:
        """Gradio takes any object with a "path" for a file, and downloads it if that is a URL."""
        objects: list[dict[str, object]] = []
        try:
            json.loads(body or b"{}", object_hook=objects.append)
            paths = [str(item["path"]) for item in objects if "path" in item]
            return all(os.path.isabs(p) and Path(p).resolve().is_relative_to(self._uploads) for p in paths)
        except (ValueError, RecursionError):
            return False
