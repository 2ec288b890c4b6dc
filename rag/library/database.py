"""The SQLite connection, its transactions, and storage failures in the user's terms."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from rag.errors import StorageError
from rag.library.migrations import FORMAT, migrate, stored_format

_WAIT_SECONDS = 120


@contextmanager
def storage_errors(home: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise StorageError(
                f"The catalog in {home} is damaged ({error}). Restore it from a backup."
            ) from error
        if not isinstance(error, sqlite3.OperationalError):
            raise
        raise cannot_write(home, str(error)) from error
    except OSError as error:
        raise cannot_write(Path(error.filename) if error.filename else home, error.strerror) from error


def cannot_write(place: Path, cause: str | None) -> StorageError:
    return StorageError(
        f"Cannot use {place}: {cause}. Check that the disk is not full and that the folder is not read-only."
    )


class Database:
    """One connection reads and one writes, so that a search never waits for an add."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._reading, self._writing = threading.Lock(), threading.Lock()
        with storage_errors(home):
            home.mkdir(parents=True, exist_ok=True)
            self._writer = self._connect()
            try:
                self._upgrade()
            except BaseException:
                self._writer.close()
                raise
            self._reader = self._connect()

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(
            self.home / "catalog.sqlite", _WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA cache_size = -64000")
        return db

    def _upgrade(self) -> None:
        if stored_format(self._writer) < FORMAT:
            with FileLock(self.home / "upgrade.lock"):  # Entering WAL mode fails, not waits, when contended.
                self._writer.execute("PRAGMA journal_mode = WAL")
                with self.transaction() as db:
                    migrate(db)

    def rows(self, sql: str, *values: Any) -> list[Any]:
        with self._reading, storage_errors(self.home):
            return self._reader.execute(sql, values).fetchall()

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: Any) -> Any:
        return next(iter(self.column(sql, *values)), None)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._writing, storage_errors(self.home):
            self._writer.execute("BEGIN IMMEDIATE")
            try:
                yield self._writer
                self._writer.commit()
            finally:
                self._writer.rollback()

    def meta(self, name: str) -> str | None:
        found: str | None = self.value("SELECT value FROM meta WHERE name = ?", name)
        return found

    def close(self) -> None:
        self._reader.close()
        self._writer.close()


def set_meta(db: sqlite3.Connection, **values: str) -> None:
    db.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", values.items())
