"""Whether one text follows from another."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rag.errors import ModelError
from rag.models.transformer import Transformer
from rag.settings import Settings


class Inference(NamedTuple):
    entailment: float
    contradiction: float


class Entailment(Transformer):
    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name, "AutoModelForSequenceClassification", settings)
        labels = {label.lower(): index for index, label in self._model.config.id2label.items()}
        if not set(Inference._fields) <= set(labels):
            raise ModelError(f"{name} is not an entailment model: its labels are {', '.join(labels)}.")
        self._columns = [labels[label] for label in Inference._fields]
        if self._model.config.model_type == "deberta-v2":
            _project_positions_once(self._model.deberta.encoder)

    def infer(self, premise: str, hypothesis: str) -> Inference:
        _, output = self._run(premise, hypothesis)
        return Inference(*output.logits[0].float().softmax(0)[self._columns].tolist())


def _project_positions_once(encoder: Any) -> None:
    """DeBERTa projects its 512 positions anew in each layer of each call: more work than a short text."""
    import torch

    with torch.inference_mode():
        positions = encoder.get_rel_embedding()
        for name, layer in encoder.named_modules():
            if positions is not None and name.endswith((".query_proj", ".key_proj")):
                layer.forward = _remembering(layer.forward, positions[None])


def _remembering(project: Callable[[Any], Any], constant: Any) -> Callable[[Any], Any]:
    projected = project(constant)
    return lambda given: projected if given.equal(constant) else project(given)
