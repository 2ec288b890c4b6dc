"""JSON and JSON Lines: CSL-JSON, BEIR corpora, arXiv's bulk snapshot, and plain objects."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from rag.errors import SourceError
from rag.sources.fields import entry_from_fields
from rag.sources.record import EXPORT_MARK, Entry

MAX_NESTING = 64
_TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"
_WRAPPERS = ("items", "papers", "data", "results", "records", "references", "entries")


def is_lines(head: str) -> bool:
    """Whole objects a line; a few lines are tried, since the first may be the damaged one."""
    lines = [line.rstrip() for line in head.split("\n", 20)[:20] if line.strip()]
    return len(lines) > 1 and lines[0] not in ("[", "{") and not lines[0].startswith("[{") and any(
        re.fullmatch(r'\{\s*".*\}', line) for line in lines
    )  # fmt: skip


def is_document(head: str) -> bool:
    return bool(re.match(r'\s*(?:\[\s*[\[{\]]|\{\s*["}])', head))


def read_lines(lines: Iterable[str]) -> Iterator[Entry]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield _entry(f"line {number}", _load(line))
            except SourceError as error:
                yield Entry(f"line {number}", problem=str(error))


def read_document(text: str) -> Iterator[Entry]:
    items = _load(text)
    if isinstance(items, dict):
        items = next((items[key] for key in _WRAPPERS if isinstance(items.get(key), list)), [items])
    for number, item in enumerate(items, 1):
        yield _entry(f"record {number}", item)


def _load(text: str) -> Any:
    try:
        value = json.loads(text, strict=False)
    except RecursionError as error:
        raise SourceError(_TOO_DEEP) from error
    except ValueError as error:
        raise SourceError(f"it is not valid JSON ({error})") from error
    level = [value]
    for _ in range(MAX_NESTING + 1):
        inner = [
            node.values() if isinstance(node, dict) else node
            for node in level
            if isinstance(node, dict | list)
        ]
        if not inner:
            return value
        level = [child for children in inner for child in children]
    raise SourceError(_TOO_DEEP)


def _entry(where: str, item: Any) -> Entry:
    if not isinstance(item, dict):
        return Entry(where, problem="it is not a JSON object")
    try:
        return entry_from_fields(where, item | _csl_fields(item) | _snapshot_fields(item))
    except (TypeError, KeyError, IndexError, AttributeError):
        return Entry(where, problem="its date, authors or versions have an unknown shape")


def _csl_fields(item: dict[str, Any]) -> dict[str, Any]:
    issued = item.get("issued")
    if not isinstance(issued, dict) and not (
        "type" in item and {"author", "container-title", "note"} & set(item)
    ):
        return {}
    if isinstance(issued, dict):
        parts = (issued.get("date-parts") or [[]])[0]
        issued = (
            "-".join(str(part).removesuffix(".0") for part in parts if part)
            or issued.get("raw")
            or issued.get("literal")
        )
    note = str(item.get("note", ""))
    # A CSL id is a citation key, which two people's files give to different papers.
    return {
        "id": None,
        "issued": issued,
        "export_id": note if note.startswith(EXPORT_MARK) else None,
        "arxiv": item.get("archive_location") or item.get("number")
        if "arxiv" in json.dumps(item).lower()
        else None,
    }


def _snapshot_fields(item: dict[str, Any]) -> dict[str, Any]:
    if "authors_parsed" not in item or not item.get("versions"):
        return {}
    return {
        "authors": [
            dict(zip(("family", "given", "suffix"), name, strict=False)) for name in item["authors_parsed"]
        ],
        "date": item["versions"][0]["created"],
        "arxiv": f"{item['id']}{item['versions'][-1]['version']}",
    }
