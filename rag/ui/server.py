"""`rag serve`: the resident service in the foreground, with the chat, the HTTP API and MCP."""

import os
import shutil
import socket
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from rag.errors import RagError, UsageError
from rag.events import notify
from rag.service.client import take_over
from rag.service.desk import Desk
from rag.service.guard import MAX_UPLOAD, Guard, is_loopback_host
from rag.service.http import api
from rag.service.resident import Resident
from rag.settings import Settings
from rag.ui.fence import Fence

_ASSETS = Path(__file__).parent


def serve_web(settings: Settings, host: str, port: int) -> None:
    is_local = is_loopback_host(host)
    if not is_local and not settings.token:
        raise UsageError(f"Others could reach {host}. Set RAG_TOKEN to a password, or leave out --host.")
    listener = _listen(host, port)
    take_over(settings.home)
    resident, uploads = Resident(settings, foreground=True), Path(tempfile.mkdtemp(prefix="rag-uploads-"))
    app = Guard(_web_app(resident.desk, uploads), is_local=is_local, token=settings.token)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1))

    def stop_when_unwanted() -> None:
        resident.wait_until_unwanted()
        server.should_exit = True

    threading.Thread(target=stop_when_unwanted, daemon=True).start()
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    notify(f"Chat at {address}, API at {address}/docs, MCP at {address}/mcp. Ctrl-C stops it.")
    with suppress(KeyboardInterrupt):
        server.run([listener])
    shutil.rmtree(uploads, ignore_errors=True)
    resident.exit()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise RagError(f"Cannot listen on {host}:{port}: {error}. Choose another --port.") from error


def _web_app(desk: Desk, uploads: Path) -> ASGIApp:
    os.environ |= {"GRADIO_TEMP_DIR": str(uploads), "GRADIO_ANALYTICS_ENABLED": "False"}  # Read at import.
    import gradio as gr

    from rag.ui.page import build_page

    app = gr.mount_gradio_app(
        api(desk),
        build_page(desk),
        path="/",
        theme=gr.themes.Default(
            primary_hue="indigo", font=["system-ui", "sans-serif"], font_mono=["monospace"]
        ),
        css=(_ASSETS / "page.css").read_text("utf-8"),
        max_file_size=MAX_UPLOAD,
        footer_links=[],
        run_history=False,
        show_error=False,
        ssr_mode=False,
        mcp_server=False,
    )
    return Fence(app, uploads)
