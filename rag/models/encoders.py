"""The embedder and the reranker: sentence-transformers models, quantised where there is no GPU."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from rag.events import pulse
from rag.models.hub import model_folder, torch_device
from rag.models.quantised import Quantised, Text, export
from rag.settings import Settings

_SPECIAL_TOKENS = 2


class _Encoder(ABC):
    def __init__(self, name: str, settings: Settings) -> None:
        exported = settings.cache / "int8" / name.strip("/").replace("/", "--")
        self._model: Any = None
        self._lock = threading.Lock()
        if settings.device not in ("auto", "cpu") or not exported.is_dir():
            device = torch_device(settings.device)
            self._model = self._load(str(model_folder(name, settings.cache)), device)
            if device == "cpu" and export(self._model, self._forward, self._model.max_seq_length, exported):
                self._model = None
        if self._model is None:
            self._quantised = Quantised(exported)
            window, vocabulary = self._quantised.window, self._quantised.tokenizer_json
        else:
            window, vocabulary = self._model.max_seq_length, self._model.tokenizer.backend_tokenizer.to_str()
        self.window: int = window - _SPECIAL_TOKENS
        self._tokenizer = Tokenizer.from_str(vocabulary)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()

    def tokenize(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _run(self, texts: Sequence[Text]) -> np.ndarray:
        pulse()
        if self._model is None:
            return self._quantised.run(texts)
        with self._lock:
            return self._run_in_torch(list(texts))

    @abstractmethod
    def _load(self, folder: str, device: str) -> Any: ...

    @abstractmethod
    def _forward(self, features: dict[str, Any]) -> Any: ...

    @abstractmethod
    def _run_in_torch(self, texts: list[Text]) -> np.ndarray: ...


class Embedder(_Encoder):
    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors."""
        vectors = self._run(texts)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    def knows(self, word: str) -> bool:
        """Whether this is a common word: the tokenizer's vocabulary serves as a dictionary."""
        return len(self.tokenize(word.lower())) == 1

    def _load(self, folder: str, device: str) -> Any:
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(folder, **_load_options(device))

    def _forward(self, features: dict[str, Any]) -> Any:
        return self._model(features)["sentence_embedding"]

    def _run_in_torch(self, texts: list[Text]) -> np.ndarray:
        return np.asarray(self._model.encode(texts, show_progress_bar=False))


class Reranker(_Encoder):
    def score(self, query: str, passages: Sequence[str]) -> list[float]:
        """Logits: above zero, the passage probably answers the query."""
        return self._run([(query, passage) for passage in passages]).reshape(-1).tolist() if passages else []

    def _load(self, folder: str, device: str) -> Any:
        from sentence_transformers import CrossEncoder

        return CrossEncoder(folder, **_load_options(device))

    def _forward(self, features: dict[str, Any]) -> Any:
        return self._model.model(**features).logits

    def _run_in_torch(self, texts: list[Text]) -> np.ndarray:
        return np.asarray(
            self._model.predict(texts, activation_fn=lambda logits: logits, show_progress_bar=False)
        )


def _load_options(device: str) -> dict[str, Any]:
    # Exported, torch's own attention checks every score for NaN, which takes an eighth of the time.
    attention = {"attn_implementation": "eager"} if device == "cpu" else {}
    return {"device": device, "local_files_only": True, "model_kwargs": attention}
