"""Gets a model into Ollama: pulled from its registry, or imported from Hugging Face."""

import re
from pathlib import Path

import ollama
from filelock import FileLock

from rag.errors import ModelError
from rag.events import Progress, emit, notify, pulse
from rag.models.hub import model_folder, size_text

_CHATML = """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""


def ollama_name(model: str) -> str:
    if model.startswith("hf:"):
        return "hf-" + re.sub(r"[^a-z0-9.]+", "-", model[3:].lower()).strip("-")[-70:] + ":q8_0"
    return model


def has_model(client: ollama.Client, model: str) -> bool:
    name = ollama_name(model).lower()
    return any((known.model or "").lower() in (name, f"{name}:latest") for known in client.list().models)


def fetch_model(client: ollama.Client, model: str, cache: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "fetch.lock"):
        if has_model(client, model):
            return
        if model.startswith("hf:"):
            _import(client, model, model_folder(model[3:], cache))
        else:
            _pull(client, model)


def _pull(client: ollama.Client, model: str) -> None:
    status, announced = None, False
    for step in client.pull(model, stream=True):
        status = step.status
        if step.total and not announced:  # The weights come first, and are nearly all of it.
            notify(f"Pulling {model} with Ollama ({size_text(step.total)}, once).")
            announced = True
        if step.total:
            emit(Progress(task=f"Pulling {model}", done=step.completed or 0, total=step.total))
    if status != "success":
        raise ModelError(f"The pull of {model} broke off. Ask again to resume it.")


def _import(client: ollama.Client, model: str, folder: Path) -> None:
    notify(f"Importing {model} into Ollama (a minute or two, once).")
    files = {}
    for path in sorted(folder.iterdir()):
        if path.suffix in (".json", ".safetensors", ".model"):
            files[path.name] = client.create_blob(path)
            pulse()
    # Ollama guesses a chat template, and silently uses none when the guess fails.
    templates = [folder / "tokenizer_config.json", folder / "chat_template.jinja"]
    is_chatml = any(b"<|im_start|>" in path.read_bytes() for path in templates if path.is_file())
    steps = client.create(
        ollama_name(model),
        files=files,
        quantize="q8_0",
        template=_CHATML if is_chatml else None,
        parameters={"stop": ["<|im_end|>", "<|im_start|>"]} if is_chatml else None,
        stream=True,
    )
    for _ in steps:
        pulse()
