"""An Ollama on loopback that says what a test tells it to, and fails on demand."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from tests.helpers import QuietHandler, serving


@dataclass
class Script:
    chunks: list[str] = field(default_factory=list)
    ending: str = "stop"  # or length, silence, error, stall
    models: list[str] = field(default_factory=lambda: ["scripted:latest"])
    can_pull: bool = True
    chats: list[dict] = field(default_factory=list)
    released: threading.Event = field(default_factory=threading.Event)
    address: str = ""

    @property
    def settings(self):
        return {"ollama_host": self.address, "model": "scripted"}

    @property
    def variables(self):
        return {"OLLAMA_HOST": self.address, "RAG_MODEL": "scripted", "RAG_OLLAMA_TIMEOUT": 900}


class Handler(QuietHandler):
    def do_GET(self):
        self.reply(200, json.dumps({"models": [{"model": name} for name in self.server.script.models]}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.reply(200)
        with suppress(OSError):
            for line in self.pull(body) if self.path == "/api/pull" else self.chat(body):
                self.wfile.write(json.dumps(line).encode() + b"\n")

    def pull(self, body):
        if not self.server.script.can_pull:
            yield {"error": "pull model manifest: file does not exist"}
            return
        yield {"status": "pulling", "total": 2_500_000_000, "completed": 1}
        self.server.script.models.append(body["model"])
        yield {"status": "success"}

    def chat(self, body):
        script = self.server.script
        script.chats.append(body)
        for chunk in script.chunks:
            yield {"message": {"role": "assistant", "content": chunk}, "done": False}
        if script.ending == "stall":
            script.released.wait(300)
        if script.ending == "error":
            yield {"error": "the runner crashed"}
        elif script.ending != "silence":
            reason = "length" if script.ending == "length" else "stop"
            yield {"message": {"role": "assistant", "content": ""}, "done": True, "done_reason": reason}


@contextmanager
def scripted_ollama(*chunks, **options):
    script = Script(list(chunks), **options)
    with serving(Handler, script) as script.address:
        try:
            yield script
        finally:
            script.released.set()
