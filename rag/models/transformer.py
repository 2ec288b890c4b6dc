"""A Hugging Face model with a task head, in 16 or 32 bits: 8 bits ruin these deeper models."""

import threading
from types import MethodType
from typing import Any

from rag.events import pulse
from rag.models.hub import model_folder, torch_device
from rag.settings import Settings

WINDOW = 512
_LARGE = 300_000_000  # Parameters: in 32 bits they would take the service past 3 GB.


class Transformer:
    def __init__(self, name: str, head: str, settings: Settings) -> None:
        import torch
        import transformers

        folder = model_folder(name, settings.cache)
        self._device = torch_device(settings.device)
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, local_files_only=True)
        self._model = getattr(transformers, head).from_pretrained(folder, local_files_only=True, dtype="auto")
        precision = torch.bfloat16 if self._device == "cpu" and _has_bfloat16() else torch.float32
        # The word table is up to half of a model and is only looked up, so it keeps its stored precision.
        table = self._model.get_input_embeddings()
        kept = [] if self._model.config.is_encoder_decoder else [table.weight]
        if self._device == "cpu" and precision == torch.float32 and self._model.num_parameters() > _LARGE:
            kept += _widen_on_use(self._model)
        for parameter in set(self._model.parameters()) - set(kept):
            parameter.data = parameter.data.to(precision)
        table.register_forward_hook(lambda _module, _inputs, vectors: vectors.to(precision))
        self._model.to(self._device).eval()
        self._lock = threading.Lock()

    def _run(self, first: str, second: str) -> tuple[Any, Any]:
        """(tokens, output) for one pair. On a CPU, batches gain less than their padding costs."""
        import torch

        pulse()
        with self._lock, torch.inference_mode():
            tokens = self._tokenizer(first, second, truncation=True, max_length=WINDOW, return_tensors="pt")
            return tokens, self._model(**{name: value.to(self._device) for name, value in tokens.items()})


def _widen_on_use(model: Any) -> list[Any]:
    """Returns the weights that stay as they are stored, and are made 32-bit for one call at a time."""
    import torch

    def forward(layer: Any, given: Any) -> Any:
        return torch.nn.functional.linear(given, layer.weight.float(), layer.bias)

    layers = [layer for layer in model.modules() if isinstance(layer, torch.nn.Linear)]
    for layer in layers:
        layer.forward = MethodType(forward, layer)
    return [layer.weight for layer in layers]


def _has_bfloat16() -> bool:
    """In hardware, where it is several times faster; emulated, it is slower than 32 bits."""
    import torch

    return bool(torch.cpu._is_avx512_bf16_supported())
