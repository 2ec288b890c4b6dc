"""Brings Chroma up to date from the catalog. The same routine recovers from a crash and reindexes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from filelock import FileLock

from rag.events import Progress, emit, pulse
from rag.library.catalog import Catalog
from rag.library.chroma import VectorsLostError
from rag.library.lease import try_lock, waiting_for
from rag.library.vectors import Vectors
from rag.models.registry import Models

_BATCH_PAPERS = 128
_LONGEST_PAUSE_SECONDS = 60  # A stream of questions must not stop indexing for good.
_TASK = "Making vectors"


class Indexer:
    def __init__(self, catalog: Catalog, vectors: Vectors, models: Models) -> None:
        self._catalog, self._vectors, self._models = catalog, vectors, models
        self._lock = FileLock(catalog.home / "indexer.lock")
        self._pauses: list[None] = []

    def backlog(self) -> int:
        return int(self._catalog.value("SELECT count(*) FROM pending"))

    def finish(self) -> None:
        """Returns when nothing is pending, whichever process did the work."""
        total = self.backlog()
        with waiting_for(self._lock, lambda: self._report(total)):
            self._drain()

    def finish_unless_running(self) -> None:
        if self.backlog() and try_lock(self._lock):
            try:
                self._drain()
            finally:
                self._lock.release()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """No new batch starts meanwhile: Ollama slows down manyfold when it has to share its cores."""
        self._pauses.append(None)
        try:
            yield
        finally:
            self._pauses.pop()

    def _sit_out_pause(self) -> None:
        deadline = time.monotonic() + _LONGEST_PAUSE_SECONDS
        while self._pauses and time.monotonic() < deadline:
            pulse()
            time.sleep(0.1)

    def _report(self, total: int) -> None:
        emit(Progress(task=_TASK, done=max(total - self.backlog(), 0), total=total))

    def _drain(self) -> None:
        self._vectors.verify()
        try:
            self._index_backlog()
        except VectorsLostError:
            self._index_backlog()

    def _index_backlog(self) -> None:
        total = self.backlog()
        while tickets := self._catalog.rows(
            "SELECT ticket, paper FROM pending ORDER BY 1 LIMIT ?", _BATCH_PAPERS
        ):
            self._report(total)
            self._sit_out_pause()
            rows = [row for _, row in tickets]
            chunks = self._embed(rows)
            self._vectors.replace(rows, chunks)
            with self._catalog.transaction() as db:
                for ticket, row in tickets:
                    if db.execute("DELETE FROM pending WHERE ticket = ?", (ticket,)).rowcount:
                        db.execute(
                            "UPDATE papers SET chunks = ? WHERE row = ?", (len(chunks.get(row, ())), row)
                        )
        if total:
            self._report(total)

    def _embed(self, rows: list[int]) -> dict[int, np.ndarray]:
        papers = self._catalog.papers(rows)
        if not papers:
            return {}
        from rag.library.chunks import chunk_paper  # LlamaIndex takes seconds to import.

        embedder = self._models.embedder
        texts = {row: chunk_paper(paper, embedder.tokenize, embedder.window) for row, paper in papers.items()}
        vectors = embedder.embed([text for chunks in texts.values() for text in chunks])
        ends = np.cumsum([len(chunks) for chunks in texts.values()])
        return dict(zip(texts, np.split(vectors, ends[:-1]), strict=True))
