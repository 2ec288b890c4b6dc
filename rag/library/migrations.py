"""The catalog's format. Released steps never change: a new format is a new step at the end."""

import sqlite3
from collections.abc import Callable

from rag.errors import StorageError

_FORMAT_1 = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE papers (
    row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, untitled INTEGER NOT NULL,
    first_day TEXT, last_day TEXT, chunks INTEGER NOT NULL DEFAULT 0);
CREATE INDEX papers_by_day ON papers (first_day);
CREATE TABLE contents (paper INTEGER PRIMARY KEY REFERENCES papers ON DELETE CASCADE, json TEXT NOT NULL);

CREATE TABLE records (digest TEXT PRIMARY KEY, paper INTEGER, json TEXT NOT NULL);
CREATE INDEX records_by_paper ON records (paper);
CREATE TABLE origins (
    record TEXT REFERENCES records ON DELETE CASCADE, source TEXT,
    PRIMARY KEY (record, source)) WITHOUT ROWID;
CREATE INDEX origins_by_source ON origins (source);
CREATE TABLE record_keys (
    record TEXT REFERENCES records ON DELETE CASCADE, key TEXT, PRIMARY KEY (record, key)) WITHOUT ROWID;
CREATE INDEX record_keys_by_key ON record_keys (key);
CREATE TABLE aliases (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX aliases_by_record ON aliases (record);

CREATE VIRTUAL TABLE keywords USING fts5 (title, abstract, tokenize = 'ascii');
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (keywords, 'row');
CREATE TABLE authors (paper INTEGER REFERENCES papers ON DELETE CASCADE, family TEXT, name TEXT);
CREATE INDEX authors_by_family ON authors (family);
CREATE INDEX authors_by_paper ON authors (paper);
CREATE TABLE names (paper INTEGER REFERENCES papers ON DELETE CASCADE, key TEXT, name TEXT, rank INTEGER);
CREATE INDEX names_by_key ON names (key);
CREATE INDEX names_by_paper ON names (paper);
CREATE TABLE acronyms (paper INTEGER REFERENCES papers ON DELETE CASCADE, short TEXT, long TEXT);
CREATE INDEX acronyms_by_short ON acronyms (short, long);
CREATE INDEX acronyms_by_long ON acronyms (long, short);
CREATE INDEX acronyms_by_paper ON acronyms (paper);

CREATE TABLE pending (ticket INTEGER PRIMARY KEY AUTOINCREMENT, paper INTEGER NOT NULL UNIQUE);

CREATE TABLE feeds (query TEXT PRIMARY KEY, cursor TEXT NOT NULL);
CREATE TABLE arrivals (paper INTEGER PRIMARY KEY REFERENCES papers ON DELETE CASCADE)
"""


def _create(db: sqlite3.Connection) -> None:
    for statement in _FORMAT_1.split(";"):  # executescript would commit halfway.
        db.execute(statement)


MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = [_create]
FORMAT = len(MIGRATIONS)


def stored_format(db: sqlite3.Connection) -> int:
    found: int = db.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise StorageError(
            f"This library has format {found}, newer than the format {FORMAT} that this version reads. "
            "Upgrade ask-papers; the library was not changed."
        )
    return found


def migrate(db: sqlite3.Connection) -> None:
    """Call inside a write transaction."""
    for step in MIGRATIONS[stored_format(db) :]:
        step(db)
    db.execute(f"PRAGMA user_version = {FORMAT}")
