"""Writes to the catalog. Records are kept as read, and papers are derived from them."""

import itertools
import sqlite3
from collections.abc import Iterable

from rag.library import identity
from rag.library.database import set_meta
from rag.paper import Paper, full_text
from rag.periods import first_day, last_day
from rag.results import AddReport
from rag.sources.record import Record
from rag.text.names import acronyms, own_names
from rag.text.people import family_name
from rag.text.words import squash, stem_phrase


def add_records(db: sqlite3.Connection, records: Iterable[Record], source: str, report: AddReport) -> None:
    fresh = []
    for record in records:
        stored = record.model_dump_json(exclude_defaults=True)
        digest = identity.digest(stored)
        if db.execute("INSERT OR IGNORE INTO records VALUES (?, NULL, ?)", (digest, stored)).rowcount:
            db.executemany(
                "INSERT INTO record_keys VALUES (?, ?)", ((digest, k) for k in identity.keys(record))
            )
            fresh.append(digest)
        else:
            report.unchanged += 1
        db.execute("INSERT OR IGNORE INTO origins VALUES (?, ?)", (digest, source))
    if fresh:
        set_meta(db, used="yes")
    added = _regroup(db, fresh)
    report.added += added
    report.merged += len(fresh) - added


def remove_papers(db: sqlite3.Connection, rows: Iterable[int]) -> None:
    for row in rows:
        db.execute("DELETE FROM records WHERE paper = ?", (row,))
        _drop(db, row)


def remove_source(db: sqlite3.Connection, source: str) -> int:
    """Papers that another source also gave stay, with all their fields."""
    rows = db.execute(
        """SELECT paper FROM records JOIN origins ON record = digest
           GROUP BY paper HAVING min(source = ?) = 1""",
        (source,),
    ).fetchall()
    remove_papers(db, (row for (row,) in rows))
    db.execute("DELETE FROM origins WHERE source = ?", (source,))
    db.execute("DELETE FROM feeds WHERE query = ?", (source,))
    return len(rows)


def _regroup(db: sqlite3.Connection, fresh: list[str]) -> int:
    """Clusters anew everything that the fresh records touch. Returns how many papers are new."""
    added, done, changed = 0, set[str](), dict[int, Paper]()
    for digest in fresh:
        if digest in done:
            continue
        stored = _neighbourhood(db, digest)
        done.update(digest for digest, _ in stored.values())
        free = {row for _, row in stored.values() if row}
        groups = identity.cluster(stored)
        plans = []
        for group in groups:
            rows = {row for record in group if (row := stored[record][1])}
            added += not rows
            row = min(rows & free, default=None)
            free.discard(row)
            plans.append((group, row))
        for row in free:
            _drop(db, row)
        for group, row in plans:
            paper, members = identity.merge(group), {stored[record][0]: record for record in group}
            paper.id = _free_id(db, paper, row, list(members))
            row, is_changed = _store(db, paper, row)
            _tie(db, row, paper.id, members)
            if is_changed:
                changed[row] = paper
    _index(db, changed)
    return added


def _neighbourhood(db: sqlite3.Connection, digest: str) -> dict[Record, tuple[str, int | None]]:
    found = db.execute(
        """WITH RECURSIVE near (record) AS (
               VALUES (?) UNION
               SELECT theirs.record FROM near
               JOIN record_keys ours ON ours.record = near.record
               JOIN record_keys theirs ON theirs.key = ours.key)
           SELECT json, digest, paper FROM near JOIN records ON digest = record""",
        (digest,),
    )
    return {Record.model_validate_json(stored): (digest, row) for stored, digest, row in found}


def _free_id(db: sqlite3.Connection, paper: Paper, row: int | None, digests: list[str]) -> str:
    """An id that was once another paper's stays that paper's."""
    numbered = (f"{identity.content_id(paper)}-{number}" for number in itertools.count(2))
    for candidate in itertools.chain([paper.id, identity.content_id(paper)], numbered):
        owner = db.execute(
            "SELECT record FROM aliases JOIN records ON digest = record WHERE id = ?", (candidate,)
        ).fetchone()
        holder = db.execute("SELECT row FROM papers WHERE id = ?", (candidate,)).fetchone()
        if (not owner or owner[0] in digests) and (not holder or holder[0] == row):
            break
    return candidate


def _store(db: sqlite3.Connection, paper: Paper, row: int | None) -> tuple[int, bool]:
    """The paper's row, and whether it changed and so must be indexed."""
    stored = db.execute("SELECT json FROM contents WHERE paper = ?", (row,)).fetchone()
    before = Paper.model_validate_json(stored[0]) if stored else None
    if row and paper == before:
        return row, False
    days = (first_day(paper.date), last_day(paper.date)) if paper.date else (None, None)
    (kept,) = db.execute(
        """INSERT INTO papers (row, id, untitled, first_day, last_day) VALUES (?1, ?2, ?3, ?4, ?5)
           ON CONFLICT (row) DO UPDATE SET id = ?2, untitled = ?3, first_day = ?4, last_day = ?5
           RETURNING row""",
        (row, paper.id, paper.title is None, *days),
    ).fetchone()
    db.execute("INSERT OR REPLACE INTO contents VALUES (?, ?)", (kept, paper.model_dump_json()))
    if before:
        _unindex(db, kept)
    if not before or full_text(before) != full_text(paper):
        _await_vectors(db, kept)
    return kept, True


def _tie(db: sqlite3.Connection, row: int, paper_id: str, members: dict[str, Record]) -> None:
    """An id is tied to the record that gave it, and follows that record through later merges."""
    db.executemany("UPDATE records SET paper = ? WHERE digest = ?", ((row, digest) for digest in members))
    givers = (d for d, record in members.items() if paper_id in (record.arxiv_id, record.given_id))
    aliases = [(paper_id, next(itertools.chain(givers, members)))]
    aliases += [(alias, d) for d, r in members.items() for alias in (r.given_id, r.doi) if alias]
    db.executemany(
        """INSERT INTO aliases VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET record = ?2
           WHERE NOT EXISTS (SELECT 1 FROM records WHERE digest = aliases.record)""",
        aliases,
    )


def _index(db: sqlite3.Connection, papers: dict[int, Paper]) -> None:
    """Table by table: other writes between its rows make FTS5 flush a segment for each."""
    db.executemany(
        "INSERT INTO keywords (rowid, title, abstract) VALUES (?, ?, ?)",
        [(row, stem_phrase(p.title or ""), stem_phrase(p.abstract or "")) for row, p in papers.items()],
    )
    db.executemany(
        "INSERT INTO authors VALUES (?, ?, ?)",
        [(row, family_name(name), name) for row, paper in papers.items() for name in paper.authors],
    )
    db.executemany(
        "INSERT INTO names VALUES (?, ?, ?, ?)",
        [(row, squash(name.text), *name) for row, paper in papers.items() for name in own_names(paper)],
    )
    db.executemany(
        "INSERT INTO acronyms VALUES (?, ?, ?)",
        {(row, *map(stem_phrase, pair)) for row, p in papers.items() for pair in acronyms(full_text(p))},
    )


def _unindex(db: sqlite3.Connection, row: int) -> None:
    db.execute("DELETE FROM keywords WHERE rowid = ?", (row,))
    for table in ("authors", "names", "acronyms"):
        db.execute(f"DELETE FROM {table} WHERE paper = ?", (row,))


def _await_vectors(db: sqlite3.Connection, row: int) -> None:
    """A new ticket each time, so that an indexer at work on the old text cannot mark the new one done."""
    db.execute("INSERT OR REPLACE INTO pending (paper) VALUES (?)", (row,))


def _drop(db: sqlite3.Connection, row: int) -> None:
    _unindex(db, row)
    db.execute("DELETE FROM papers WHERE row = ?", (row,))
    _await_vectors(db, row)
