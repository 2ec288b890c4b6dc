"""Gets a model's files from Hugging Face, once, and says what that costs."""

import os
from pathlib import Path

from rag.errors import ModelError, one_line
from rag.events import notify

_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors", "*Dense/*.safetensors"]
_OTHER_BUILDS = ["onnx/*", "openvino/*", "runs/*"]

for _variable in ("HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_PROGRESS_BARS"):
    os.environ.setdefault(_variable, "1")
os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")


def size_text(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def model_folder(name: str, cache: Path) -> Path:
    """A local folder is used as it is, and a finished download without touching the network."""
    if Path(name).is_dir():
        return Path(name)
    # Hugging Face's cache cannot tell a finished download from one that was interrupted.
    receipt = cache / "downloads" / name.replace("/", "--")
    if receipt.is_file() and (Path(receipt.read_text()) / "config.json").is_file():
        return Path(receipt.read_text())
    folder = _download(name)
    receipt.parent.mkdir(parents=True, exist_ok=True)
    receipt.write_text(str(folder))
    return folder


def _download(name: str) -> Path:
    from huggingface_hub import constants, snapshot_download

    try:
        if not constants.HF_HUB_OFFLINE:
            files = snapshot_download(
                name, allow_patterns=_FILES, ignore_patterns=_OTHER_BUILDS, dry_run=True
            )
            if size := sum(file.file_size or 0 for file in files if file.will_download):
                notify(f"Downloading {name} from Hugging Face ({size_text(size)}, once).")
        folder = Path(snapshot_download(name, allow_patterns=_FILES, ignore_patterns=_OTHER_BUILDS))
    except Exception as error:  # The client raises its own errors, its HTTP library's, and OSError.
        raise ModelError(
            f"Cannot download {name} from Hugging Face: {one_line(error)}. Check the name and the network."
        ) from error
    if not any(folder.glob("*.safetensors")):
        raise ModelError(f"{name} has no safetensors weights. Choose a model that does.")
    return folder


def torch_device(setting: str) -> str:
    import torch

    if setting != "auto":
        return setting
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
