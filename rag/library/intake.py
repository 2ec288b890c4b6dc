"""Adds files, folders and single arXiv papers to the catalog, in batches that are each committed."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from rag.errors import SourceError
from rag.events import Progress, emit
from rag.library.catalog import Catalog
from rag.library.changes import add_records
from rag.requests import Add
from rag.results import AddReport, Skipped
from rag.settings import Settings, bundled
from rag.sources.arxiv import Arxiv
from rag.sources.files import clean_entries, files_in, read_file
from rag.sources.record import Record, arxiv_link

_BATCH = 1000


def add_paths(catalog: Catalog, request: Add, settings: Settings) -> AddReport:
    report = AddReport()
    for given in request.paths:
        path, name = Path(given), request.names.get(given)
        if arxiv_id := arxiv_link(given):
            store(catalog, _from_arxiv(arxiv_id, settings), f"arxiv:{arxiv_id}", report)
            continue
        files = files_in(path) if path.is_dir() else [path]
        if not files:
            report.failed.append(Skipped(where=given, reason="the folder holds no file of a known kind"))
        for file in files:
            source = (name or str(file)).encode(errors="replace").decode()
            items = read_file(file, source, date_order=request.date_order, encoding=request.encoding)
            store(catalog, items, source, report)
    return report


def add_seeds(catalog: Catalog) -> None:
    """In one transaction, so that a crash cannot leave half of them."""
    records = [item for file in files_in(bundled("seeds")) for item in read_file(file, "seeds")]
    with catalog.transaction() as db:
        add_records(db, [record for record in records if isinstance(record, Record)], "seeds", AddReport())


def store(catalog: Catalog, items: Iterator[Record | Skipped], source: str, report: AddReport) -> None:
    """What was read before a source failed is kept."""
    readable, done = _until_failure(items, source, report), 0
    while batch := list(itertools.islice(readable, _BATCH)):
        report.skipped += [item for item in batch if isinstance(item, Skipped)]
        with catalog.transaction() as db:
            add_records(db, [item for item in batch if isinstance(item, Record)], source, report)
        done += len(batch)
        emit(Progress(task="Reading records", done=done))


def _until_failure(
    items: Iterator[Record | Skipped], source: str, report: AddReport
) -> Iterator[Record | Skipped]:
    try:
        yield from items
    except SourceError as error:
        report.failed.append(Skipped(where=source, reason=str(error)))


def _from_arxiv(arxiv_id: str, settings: Settings) -> Iterator[Record | Skipped]:
    yield from clean_entries([Arxiv(settings).paper(arxiv_id)], f"arxiv:{arxiv_id}")
