"""The LLM, through Ollama. Whatever goes wrong there ends as a ModelError, within a time limit."""

import itertools
import queue
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple

import httpx
import ollama

from rag.errors import ModelError, one_line
from rag.events import notify, pulse
from rag.models.ollama_models import fetch_model, has_model, ollama_name
from rag.models.ollama_server import ensure_server, is_loopback
from rag.settings import DEFAULT_WRITER, MEASURED_WRITER, Settings

# Constant, since a change of options makes Ollama load the model again.
OPTIONS = {"temperature": 0, "repeat_penalty": 1.0, "num_ctx": 4096, "num_predict": 64, "stop": ["\n"]}
_FETCH_SECONDS = 900


class Reply(NamedTuple):
    text: str
    is_cut_off: bool
    prompt_tokens: int
    output_tokens: int


class Writer:
    """Connecting may install Ollama and fetch the model."""

    def __init__(self, settings: Settings, model: str | None = None) -> None:
        self._settings = settings
        self.address = ensure_server(settings)
        chosen = model or settings.model
        self.model = chosen or default_writer(settings)
        try:
            self._ensure_model()
        except ModelError as error:
            if chosen or self.model != DEFAULT_WRITER:
                raise
            notify(f"{error} Using {MEASURED_WRITER} from now on; set RAG_MODEL to choose another.")
            self.model = MEASURED_WRITER
            self._ensure_model()
            (settings.cache / "default-writer-failed").touch()

    def reply(self, messages: list[dict[str, str]]) -> Reply:
        limit = self._settings.ollama_timeout
        text, deadline = "", time.monotonic() + 2 * limit
        with self._client(limit, "Ollama failed while writing") as client:
            stream: Any = client.chat(
                ollama_name(self.model), messages, stream=True, think=False, options=OPTIONS, keep_alive="15m"
            )
            with closing(_cancellable(stream)) as parts:
                for part in parts:
                    text += part.message.content or ""
                    if part.done:
                        is_cut_off = part.done_reason == "length"
                        return Reply(text, is_cut_off, part.prompt_eval_count or 0, part.eval_count or 0)
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
        raise ModelError("Ollama's reply broke off before its end. Ask again, or restart Ollama.")

    def _ensure_model(self) -> None:
        with self._client(self._settings.ollama_timeout, "Ollama cannot list its models") as client:
            if has_model(client, self.model):
                return
        seconds = _FETCH_SECONDS if self.model.startswith("hf:") else self._settings.ollama_timeout
        with self._client(seconds, f"Ollama cannot get the model {self.model}") as client:
            fetch_model(client, self.model, self._settings.cache)

    @contextmanager
    def _client(self, seconds: float, failure: str) -> Iterator[ollama.Client]:
        try:
            with ollama.Client(
                self.address, timeout=seconds, trust_env=not is_loopback(self.address)
            ) as client:
                yield client
        except httpx.TimeoutException as error:
            raise ModelError(
                f"{failure}: it stalled for {seconds:g} s. Restart it, or raise RAG_OLLAMA_TIMEOUT."
            ) from error
        except (ollama.ResponseError, httpx.HTTPError, OSError, ValueError) as error:
            raise ModelError(f"{failure}: {one_line(error)}. Check Ollama, or set RAG_MODEL.") from error


def _cancellable(stream: Any) -> Generator[Any, None, None]:
    """Reads in a thread, so that a caller who leaves need not wait for Ollama's next token."""
    parts, has_left = queue.SimpleQueue[Any](), threading.Event()

    def read() -> None:
        try:
            with closing(stream):
                for part in itertools.takewhile(lambda _: not has_left.is_set(), stream):
                    parts.put(part)
            parts.put(None)
        except Exception as error:
            parts.put(error)

    threading.Thread(target=read, daemon=True).start()
    try:
        while True:
            pulse()
            with suppress(queue.Empty):
                if (part := parts.get(timeout=0.1)) is None:
                    return
                if isinstance(part, Exception):
                    raise part
                yield part
    finally:
        has_left.set()


def default_writer(settings: Settings) -> str:
    return MEASURED_WRITER if (settings.cache / "default-writer-failed").exists() else DEFAULT_WRITER
