"""The models of one process."""

import gc
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from rag.errors import ModelError, one_line
from rag.models.encoders import Embedder, Reranker
from rag.models.entailment import Entailment
from rag.models.reader import Reader
from rag.settings import Settings

Model = TypeVar("Model")
_importing = threading.Lock()  # transformers imports lazily, and not safely from two threads.


class Models:
    def __init__(self, settings: Settings, *, frugal: bool = False) -> None:
        """With `frugal`, the judge and the answering models take turns in memory."""
        self._settings, self._frugal = settings, frugal
        self._loaded: dict[str, Any] = {}
        self._loading: dict[int, float] = defaultdict(float)

    @property
    def embedder(self) -> Embedder:
        return self._get("embedder", Embedder)

    @property
    def reranker(self) -> Reranker:
        return self._get("reranker", Reranker)

    @property
    def reader(self) -> Reader:
        return self._get("reader", Reader, displaces=("judge",))

    @property
    def checker(self) -> Entailment:
        return self._get("checker", Entailment, displaces=("judge",))

    @property
    def judge(self) -> Entailment:
        return self._get("judge", Entailment, displaces=("reader", "checker"))

    def loading_seconds(self) -> float:
        """Time that this thread has spent on loading, which an answer's timings leave out."""
        return self._loading[threading.get_ident()]

    def _get(
        self, role: str, build: Callable[[str, Settings], Model], displaces: tuple[str, ...] = ()
    ) -> Model:
        model: Model | None = self._loaded.get(role)
        if model is not None:
            return model
        started, name = time.perf_counter(), getattr(self._settings, role)
        with _importing:
            if self._frugal and [self._loaded.pop(other) for other in displaces if other in self._loaded]:
                gc.collect()
            try:
                model = self._loaded[role] = self._loaded.get(role) or build(name, self._settings)
            except (OSError, ValueError, RuntimeError) as error:
                raise ModelError(f"Cannot load the {role} {name}: {one_line(error)}") from error
        self._loading[threading.get_ident()] += time.perf_counter() - started
        return model
