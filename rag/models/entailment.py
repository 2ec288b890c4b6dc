"""Whether one text follows from another."""

from typing import NamedTuple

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

    def infer(self, premise: str, hypothesis: str) -> Inference:
        _, output = self._run(premise, hypothesis)
        return Inference(*output.logits[0].float().softmax(0)[self._columns].tolist())
