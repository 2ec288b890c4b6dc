"""Reads the JSON Lines files that users write: batches, question sets, recorded answers."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rag.errors import SourceError


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise SourceError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise SourceError(f"{path} is binary, or not UTF-8 text. Save it as JSON Lines in UTF-8.") from error
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return [(number, line) for number, line in enumerate(lines, 1) if line.strip()]


def parse_object(line: str, decimal: Callable[[str], Any] = float) -> dict[str, Any]:
    """Keys in lower case, and NaN as null. Raises ValueError with the cause."""
    try:
        value = json.loads(line.strip(), parse_float=decimal, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON ({getattr(error, 'msg', 'nested too deeply')})") from error
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    return {key.strip().lower(): item for key, item in value.items()}
