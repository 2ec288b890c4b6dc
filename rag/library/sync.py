"""Fetches what is new for saved arXiv queries. Each page commits with its cursor, so a sync resumes."""

import datetime

from pydantic import BaseModel

from rag.errors import SourceError, UsageError
from rag.events import Progress, emit, notify
from rag.library.catalog import Catalog
from rag.library.changes import add_records
from rag.results import AddReport, Skipped
from rag.settings import Settings
from rag.sources.arxiv import MAX_RESULTS, Arxiv
from rag.sources.files import clean_entries
from rag.sources.record import Record

_LATE_DAYS = 14  # A paper held in moderation appears days after its submission date.


class Cursor(BaseModel):
    """`covered` is the newest day of the last finished sync; the others describe an unfinished one."""

    covered: str = ""
    newest: str = ""
    offset: int = 0


def sync(catalog: Catalog, query: str | None, settings: Settings) -> AddReport:
    queries = [query] if query else catalog.saved_queries()
    if not queries:
        raise UsageError('No query is saved yet. Give one, as in: rag sync "cat:cs.CL AND abs:parsing"')
    report, arxiv = AddReport(), Arxiv(settings)
    if not any(_cursor(catalog, saved).offset for saved in queries):
        with catalog.transaction() as db:
            db.execute("DELETE FROM arrivals")
    for saved in queries:
        try:
            was_interrupted = _cursor(catalog, saved).offset > 0
            _fetch(catalog, arxiv, saved, report)
            if was_interrupted:  # Newer papers may have come in ahead of where it resumed.
                _fetch(catalog, arxiv, saved, report)
        except SourceError as error:
            report.failed.append(Skipped(where=saved, reason=str(error)))
            if str(error).startswith("arXiv reports") and _cursor(catalog, saved) == Cursor():
                with catalog.transaction() as db:  # A malformed query would fail at every later sync.
                    db.execute("DELETE FROM feeds WHERE query = ?", (saved,))
    return report


def _cursor(catalog: Catalog, query: str) -> Cursor:
    return Cursor.model_validate_json(
        catalog.value("SELECT cursor FROM feeds WHERE query = ?", query) or "{}"
    )


def _fetch(catalog: Catalog, arxiv: Arxiv, query: str, report: AddReport) -> None:
    cursor = _cursor(catalog, query)
    with catalog.transaction() as db:
        db.execute("INSERT OR IGNORE INTO feeds VALUES (?, '{}')", (query,))
    seen = cursor.covered and str(
        datetime.date.fromisoformat(cursor.covered) - datetime.timedelta(_LATE_DAYS)
    )
    while True:
        page = arxiv.newest(query, cursor.offset)
        items = list(clean_entries(page.entries, query))
        records = [item for item in items if isinstance(item, Record)]
        report.skipped += [item for item in items if isinstance(item, Skipped)]
        days = [record.date for record in records if record.date and len(record.date) == 10]
        cursor.newest = max([cursor.newest, cursor.covered, *days])
        offset = cursor.offset = cursor.offset + len(page.entries)
        is_done = not items or offset >= min(page.total, MAX_RESULTS) or min(days, default=seen) < seen
        with catalog.transaction() as db:
            (last_row,) = db.execute("SELECT coalesce(max(row), 0) FROM papers").fetchone()
            add_records(db, records, query, report)
            db.execute("INSERT OR IGNORE INTO arrivals SELECT row FROM papers WHERE row > ?", (last_row,))
            stored = Cursor(covered=cursor.newest) if is_done else cursor
            db.execute("UPDATE feeds SET cursor = ? WHERE query = ?", (stored.model_dump_json(), query))
        emit(Progress(task="Fetching from arXiv", done=offset, total=offset if is_done else page.total))
        if offset >= MAX_RESULTS and page.total > MAX_RESULTS:
            notify(
                f"arXiv gives only the newest {MAX_RESULTS:,} of {page.total:,} results. Narrow the query."
            )
        if is_done:
            return
