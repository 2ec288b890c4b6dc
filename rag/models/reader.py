"""Points at the words of a text that answer a question."""

from typing import NamedTuple

import numpy as np

from rag.models.transformer import Transformer
from rag.settings import Settings

_MAX_SPAN_TOKENS = 40
_SPANS = 12


class Span(NamedTuple):
    """`margin` is how far the span's score exceeds that of "no answer"."""

    start: int
    end: int
    margin: float


class Reader(Transformer):
    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name, "AutoModelForQuestionAnswering", settings)

    def read(self, question: str, text: str) -> list[Span]:
        """The best spans that do not overlap, best first."""
        tokens, output = self._run(question, text)
        starts, ends = (
            logits[0].float().cpu().numpy() for logits in (output.start_logits, output.end_logits)
        )
        inside = np.array([sequence == 1 for sequence in tokens.sequence_ids()])
        lengths = np.arange(len(ends))[None, :] - np.arange(len(starts))[:, None]
        possible = np.outer(inside, inside) & (lengths >= 0) & (lengths < _MAX_SPAN_TOKENS)
        margins = np.where(possible, starts[:, None] + ends[None, :] - starts[0] - ends[0], -np.inf)
        offsets, spans = tokens.encodings[0].offsets, list[Span]()
        while len(spans) < _SPANS and np.isfinite(margins.max()):
            first, last = map(int, np.unravel_index(margins.argmax(), margins.shape))
            spans.append(Span(offsets[first][0], offsets[last][1], float(margins[first, last])))
            margins[: last + 1, first:] = -np.inf
        return spans
