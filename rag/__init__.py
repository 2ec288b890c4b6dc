"""Ask a library of research abstracts. These names are the public API; submodules are internal."""

from typing import TYPE_CHECKING, Any

from rag.answer import Answer
from rag.errors import RagError
from rag.paper import Paper

if TYPE_CHECKING:
    from rag.api import Library

__all__ = ["Answer", "Library", "Paper", "RagError"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the commands stay thin clients.
    if name == "Library":
        from rag.api import Library

        return Library
    raise AttributeError(f"module 'rag' has no attribute {name!r}")
