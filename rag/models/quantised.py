"""Runs a small sentence-transformers model on a CPU as 8-bit ONNX, one text a core.

The export is cached, so later starts need not import torch. One text a call needs no padding, and keeps a
text's result independent of its neighbours, which 8-bit scaling over a batch would not.
"""

import json
import logging
import os
import tempfile
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from rag.errors import one_line
from rag.events import notify

Text = str | tuple[str, str]


class Quantised:
    def __init__(self, folder: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
        self._inputs = [item.name for item in self._session.get_inputs()]
        self.window: int = json.loads((folder / "window.json").read_text())
        self.tokenizer_json = (folder / "tokenizer.json").read_text("utf-8")
        self._tokenizer = Tokenizer.from_str(self.tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self.window)
        self._pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))

    def run(self, texts: Sequence[Text]) -> np.ndarray:
        # A lone query runs in the caller's thread, and so never queues behind indexing.
        return np.stack(list((map if len(texts) == 1 else self._pool.map)(self._run_one, texts)))

    def _run_one(self, text: Text) -> np.ndarray:
        tokens = self._tokenizer.encode(*((text,) if isinstance(text, str) else text))
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        output: np.ndarray = self._session.run(
            None, {n: np.array([given[n]], np.int64) for n in self._inputs}
        )[0]
        return output[0]


def export(model: Any, forward: Callable[[dict[str, Any]], Any], window: int, folder: Path) -> bool:
    """False if this architecture cannot be exported; it then runs in torch."""
    import torch
    from onnxruntime.quantization import quantize_dynamic

    sample = dict(model.tokenizer(["a longer sample of text", "short"], padding=True, return_tensors="pt"))

    class Positional(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, *tensors: Any) -> Any:
            return forward(dict(zip(sample, tensors, strict=True)))

    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exact, ready = Path(scratch, "exact.onnx"), Path(scratch, "ready")
        ready.mkdir()
        logging.disable(logging.WARNING)
        try:
            axes = {name: {0: "batch", 1: "tokens"} for name in sample}
            torch.onnx.export(
                Positional().eval(), tuple(sample.values()), str(exact),
                input_names=list(sample), dynamic_axes=axes, opset_version=17, dynamo=False,
            )  # fmt: skip
            # 7-bit weights: with 8, sums overflow on processors without VNNI.
            quantize_dynamic(exact, ready / "model.onnx", ["MatMul"], per_channel=True, reduce_range=True)
        except Exception as error:
            notify(f"Running {folder.name} at full precision, since it cannot be exported: {one_line(error)}")
            return False
        finally:
            logging.disable(logging.NOTSET)
        model.tokenizer.backend_tokenizer.save(str(ready / "tokenizer.json"))
        (ready / "window.json").write_text(json.dumps(window))
        with suppress(OSError):  # Another process got there first.
            ready.rename(folder)
    return True
