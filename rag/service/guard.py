"""Stands before every web route: checks Host, Origin, token and size, and forbids loading from elsewhere."""

import base64
import ipaddress
import secrets
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD = 100 * 2**20
MAX_BODY = 2**20
UPLOAD_ROUTE = "/gradio_api/upload"
_HEADERS = {
    # Gradio's own scripts are inline and compile templates; what matters is that no other host is allowed.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "form-action 'self'; base-uri 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback_host(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host.lower() == "localhost"


def refusal(status: int, message: str) -> JSONResponse:
    headers = {401: {"WWW-Authenticate": 'Basic realm="ask-papers"'}, 503: {"Retry-After": "10"}}
    return JSONResponse({"error": message}, status, headers.get(status))


class Guard:
    def __init__(self, app: ASGIApp, *, is_local: bool, token: str | None) -> None:
        self._app, self._is_local, self._token = app, is_local, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "websocket":  # Nothing of ours uses one.
            await send({"type": "websocket.close"})
        else:
            refused = self._refusal(Headers(scope=scope), scope["path"]) if scope["type"] == "http" else None
            await (refused or self._app)(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers, path: str) -> JSONResponse | None:
        host = headers.get("host", "")
        name, _, port = host.rpartition(":")
        if self._is_local and not is_loopback_host(name if port.isdecimal() else host):
            return refusal(403, "This server answers only under a loopback Host, such as localhost.")
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return refusal(403, "Requests from another Origin are refused.")
        if self._token and not secrets.compare_digest(_credential(headers), self._token.encode()):
            return refusal(401, "Give RAG_TOKEN as a bearer token, or as the password with any user name.")
        if "transfer-encoding" in headers:
            return refusal(411, "Send the body with a Content-Length.")
        limit = MAX_UPLOAD if path == UPLOAD_ROUTE else MAX_BODY
        if int(headers.get("content-length", 0)) > limit:
            return refusal(413, f"The request is larger than the limit of {limit // 2**20} MB.")
        return None


def _credential(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.encode("latin-1") if scheme.lower() == "bearer" else b""
