"""Opens a file, picks its reader by content, and cleans what the reader finds."""

import csv
import gzip
import io
import itertools
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from rag.errors import SourceError, one_line
from rag.requests import DateOrder
from rag.results import Skipped
from rag.sources import bibtex, digest, feed, json_records, nbib, pdf, ris, table
from rag.sources.dates import AmbiguousDateError, read_date, revealed_order
from rag.sources.record import Entry, Record, to_record

MEGABYTE = 2**20
MAX_FILE = 512 * MEGABYTE
MAX_STREAM = 32 * 1024 * MEGABYTE
MAX_LINE = 4 * MEGABYTE
MAX_COMPRESSION = 200
SUFFIXES = frozenset(
    ".bib .bibtex .ris .json .jsonl .ndjson .csv .tsv .tab .nbib .xml .atom .rss .txt .pdf".split()
)
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]


def files_in(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and _suffix(path) in SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def read_file(
    path: Path, name: str, *, date_order: DateOrder | None = None, encoding: str | None = None
) -> Iterator[Record | Skipped]:
    """Raises SourceError if the file as a whole cannot be read."""
    try:
        with path.open("rb") as file:
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            stream: IO[bytes] = gzip.GzipFile(fileobj=file) if zipped else file  # type: ignore[assignment]
            limit = max(64 * MEGABYTE, MAX_COMPRESSION * path.stat().st_size) if zipped else MAX_STREAM
            entries = _entries(stream, _suffix(path), min(limit, MAX_STREAM), encoding)
            yield from _unless_all_skipped(clean_entries(entries, name, date_order))
    except FileNotFoundError as error:
        raise SourceError("there is no such file or folder; check the path") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise SourceError(f"the gzip file is damaged or cut short ({error})") from error
    except OSError as error:
        raise SourceError(f"it cannot be read: {error.strerror}") from error
    except UnicodeError as error:
        raise SourceError(
            f"it is not {encoding or 'UTF-8'} text; name its encoding with --encoding"
        ) from error
    except (ValueError, LookupError, RecursionError, csv.Error) as error:  # from the parsers
        raise SourceError(f"it cannot be parsed: {one_line(error)}") from error


def clean_entries(
    entries: Iterable[Entry], name: str, order: DateOrder | None = None
) -> Iterator[Record | Skipped]:
    """A date like 03/04/2024 waits for the end of the file, where other dates may have shown the order."""
    waiting: list[Entry] = []
    revealed: set[DateOrder | None] = set()

    def clean(entry: Entry, order: DateOrder | None) -> Record | Skipped:
        try:
            return to_record(entry, read_date(entry.date, entry.year, order))
        except SourceError as error:
            if isinstance(error, AmbiguousDateError) and not finished:
                raise
            return Skipped(where=f"{name}, {entry.where}", reason=str(error))

    finished = False
    for entry in entries:
        revealed.add(revealed_order(entry.date or entry.year))
        try:
            yield clean(entry, order)
        except AmbiguousDateError:
            waiting.append(entry)
    finished = True
    revealed.discard(None)
    for entry in waiting:
        yield clean(entry, next(iter(revealed)) if len(revealed) == 1 else None)


def _unless_all_skipped(items: Iterator[Record | Skipped]) -> Iterator[Record | Skipped]:
    skipped: list[Skipped] = []
    for item in items:
        if isinstance(item, Record):
            yield from itertools.chain(skipped, [item], items)
            return
        skipped.append(item)
    if not skipped:
        raise SourceError("it holds no records")
    place = skipped[0].where.rpartition(", ")[2]
    raise SourceError(
        f"none of its {len(skipped):,} records is a readable paper ({place}: {skipped[0].reason})"
    )


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _entries(stream: IO[bytes], suffix: str, limit: int, encoding: str | None) -> Iterator[Entry]:
    data = stream.read(MAX_LINE)
    if len(data) == MAX_LINE and json_records.is_lines(data.decode("utf-8-sig", "replace")):
        return json_records.read_lines(_lines(data, stream, limit, encoding or "utf-8-sig"))
    limit = min(limit, MAX_FILE)
    data += stream.read(limit + 1 - len(data))
    if len(data) > limit:
        raise _too_large(limit)
    if data.lstrip()[:5] == b"%PDF-":
        return pdf.read(data)
    if not data.strip():
        raise SourceError("it is empty")
    text = (
        data.decode(encoding)
        if encoding
        else str(from_bytes(data, threshold=1, cp_isolation=_ENCODINGS).best() or "")
    )
    if not text or "\x00" in text[:4096]:
        raise SourceError(
            "it is a binary file, or text in an unknown encoding; export a bibliography, or give --encoding"
        )
    return _parse(text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), suffix)


def _parse(text: str, suffix: str) -> Iterator[Entry]:
    head = text[:MEGABYTE]
    if json_records.is_lines(head) or (
        suffix in (".jsonl", ".ndjson") and not head.lstrip().startswith(("[", "{\n"))
    ):
        return json_records.read_lines(text.split("\n"))
    if json_records.is_document(head):
        return json_records.read_document(text)
    if suffix in (".csv", ".tsv") and table.matches(head):
        return table.read(text)
    for reader in (feed, nbib, ris, bibtex, table):
        if reader.matches(head):
            return reader.read(text)
    if suffix in (".csv", ".tsv", ".tab"):
        return table.read(text)
    if head.lstrip().startswith("<") or suffix in SUFFIXES - {".txt"}:
        raise SourceError("it is not a bibliography in a known format; export it as RIS, BibTeX or CSV")
    return digest.read(text)


def _lines(head: bytes, stream: IO[bytes], limit: int, encoding: str) -> Iterator[str]:
    first = io.BytesIO(head + stream.readline(MAX_LINE))
    size = 0
    for line in itertools.chain(first, iter(lambda: stream.readline(MAX_LINE + 1), b"")):
        size += len(line)
        if len(line) > MAX_LINE:
            raise SourceError(f"it has a line longer than the limit of {MAX_LINE // MEGABYTE} MB")
        if size > limit:
            raise _too_large(limit)
        yield line.decode(encoding)


def _too_large(limit: int) -> SourceError:
    return SourceError(f"its content is larger than the limit of {limit // MEGABYTE:,} MB; unzip or split it")
