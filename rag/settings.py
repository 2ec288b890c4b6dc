"""Settings: flags, then the environment, then config.toml in the library folder."""

import hashlib
import os
import tomllib
from pathlib import Path
from typing import Any, Literal

import platformdirs
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from rag.errors import UsageError, first_problem

DEFAULT_WRITER = "qwen3:4b-instruct-2507-q4_K_M"
MEASURED_WRITER = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RAG_", env_ignore_empty=True, extra="forbid")

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("ask-papers"))
    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("ask-papers"))
    model: str | None = None
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    reader: str = "deepset/roberta-base-squad2"
    checker: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    judge: str = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    service: bool = True
    idle_seconds: float = Field(900, gt=0)
    ollama_host: str | None = None
    ollama_timeout: float = Field(120, gt=0)
    chroma_url: str | None = None
    arxiv_url: str = "https://export.arxiv.org/api/query"
    arxiv_pause: float = Field(3, ge=0)
    token: str | None = None


def load_settings(home: str | os.PathLike[str] | None = None) -> Settings:
    given: dict[str, Any] = {"home": Path(home)} if home else {}
    if host := os.environ.get("OLLAMA_HOST"):
        given["ollama_host"] = host
    try:
        outer = Settings(**given)
        folder = outer.home.expanduser().resolve()
        overrides: dict[str, Any] = outer.model_dump(exclude_unset=True) | {"home": folder}
        settings = Settings(**_read_config(folder / "config.toml") | overrides)
    except ValidationError as error:
        raise UsageError(
            f"Bad setting {first_problem(error)}. Correct the RAG_ variable or config.toml."
        ) from error
    settings.cache = settings.cache.expanduser().resolve()
    return settings


def _read_config(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
    except (OSError, ValueError) as error:
        raise UsageError(f"{path} cannot be read: {error}. Correct or delete it.") from error


def code_version() -> str:
    """Changes with any upgrade or edit of the package or its prompts."""
    files = [
        *Path(__file__).parent.glob("*.py"),
        *Path(__file__).parent.glob("*/*.*"),
        *bundled("prompts").iterdir(),
    ]
    stamps = [(str(path), path.stat().st_mtime_ns) for path in sorted(files) if path.suffix != ".pyc"]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]


def bundled(name: str) -> Path:
    """A file or folder that ships with us: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return (package / "bundled" if (package / "bundled").is_dir() else package.parent) / name
