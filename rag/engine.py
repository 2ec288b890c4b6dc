"""Serves requests on one library, in this process."""

import threading
from contextlib import suppress
from functools import singledispatchmethod
from pathlib import Path
from typing import Any, cast

from rag.answer import Answer
from rag.answering.examples import example_questions
from rag.answering.pipeline import answer_question
from rag.answering.verdict import check_claim
from rag.errors import RagError, StorageError, UsageError
from rag.events import listening, notify
from rag.library.catalog import Catalog
from rag.library.changes import remove_papers, remove_source
from rag.library.database import storage_errors
from rag.library.indexer import Indexer
from rag.library.intake import add_paths, add_seeds
from rag.library.migrations import FORMAT
from rag.library.sync import sync
from rag.library.vectors import Vectors
from rag.models.ollama_server import running_server
from rag.models.registry import Models
from rag.models.writer import default_writer
from rag.requests import (
    Add,
    Ask,
    Check,
    GetOutline,
    GetStatus,
    ListPapers,
    Reindex,
    Remove,
    Request,
    Result,
    Search,
    Sync,
)
from rag.results import AddReport, Hit, Listing, Outline, Removed, SearchResult, Status, Verdict
from rag.retrieval.naming import mentions
from rag.retrieval.search import Searcher
from rag.settings import Settings

_QUICK_BACKLOG = 300
_CHECKED_PAPERS = 3


class Engine:
    def __init__(self, settings: Settings, *, resident: bool = False, models: Models | None = None) -> None:
        """A resident engine makes missing vectors in the background."""
        self.settings, self._is_resident = settings, resident
        self.catalog = Catalog(settings.home)
        self.models = models or Models(settings, frugal=resident)
        self._vectors = Vectors(self.catalog, settings)
        self._indexer = Indexer(self.catalog, self._vectors, self.models)
        self.searcher = Searcher(self.catalog, self._vectors, self.models)
        self._background = threading.Thread()

    def run(self, request: Request[Result]) -> Result:
        with storage_errors(self.settings.home):
            return cast(Result, self._serve(request))

    @property
    def is_indexing(self) -> bool:
        return self._background.is_alive()

    def close(self) -> None:
        self._vectors.close()
        self.catalog.close()

    def seed_if_new(self) -> None:
        if not self.catalog.meta("used"):
            add_seeds(self.catalog)
            notify(f"This library was empty, so it took in the {self.catalog.count()} bundled seed papers. "
                   "`rag remove --source seeds` drops them.")  # fmt: skip
            self._indexer.finish()

    def _catch_up(self) -> None:
        """Makes the vectors that a crash or damage left undone. The service does not wait for many."""
        if self.catalog.count():
            self._vectors.verify()
        if self._indexer.backlog() <= _QUICK_BACKLOG or not self._is_resident:
            self._indexer.finish_unless_running()
        elif not self.is_indexing:
            self._background = threading.Thread(target=self._index_quietly, daemon=True)
            self._background.start()

    def _index_quietly(self) -> None:
        with listening(None), suppress(RagError):  # The next command meets the same failure, and reports it.
            self._indexer.finish_unless_running()

    @singledispatchmethod
    def _serve(self, request: Request[Any]) -> Any:
        raise TypeError(request)

    @_serve.register
    def _ask(self, request: Ask) -> Answer:
        self.seed_if_new()
        self._catch_up()
        with self._indexer.paused():
            return answer_question(request, self.searcher, self.settings)

    @_serve.register
    def _search(self, request: Search) -> SearchResult:
        self._catch_up()
        if not self.catalog.count():
            notify(
                "The library is empty. Add papers with `rag add`, or `ask` a question to take in the seeds."
            )
            return SearchResult(papers=[])
        query = self.searcher.lexicon.mend(request.query)
        found = self.searcher.search(query, request.k, self.catalog.allowed(request.filters()))
        return SearchResult(papers=[Hit(score=round(f.score, 4), **f.paper.model_dump()) for f in found])

    @_serve.register
    def _check(self, request: Check) -> Verdict:
        self.seed_if_new()
        if request.paper:
            rows = [self.catalog.row_of(request.paper)]
        else:
            self._catch_up()
            named = [m.row for m in mentions(request.claim, self.searcher, None) if m.is_coined]
            # The judge finds contradictions in text on another subject, so only relevant papers are read.
            relevant = [
                f.row for f in self.searcher.search(request.claim, _CHECKED_PAPERS) if (f.relevance or 0) > -2
            ]
            rows = list(dict.fromkeys([*named, *relevant]))
        return check_claim(request.claim, list(self.catalog.papers(rows).values()), self.models)

    @_serve.register
    def _add(self, request: Add) -> AddReport:
        self._vectors.check_embedder()
        report = add_paths(self.catalog, request, self.settings)
        if self.catalog.count():
            self._indexer.finish()
        return report

    @_serve.register
    def _sync(self, request: Sync) -> AddReport:
        self._vectors.check_embedder()
        report = sync(self.catalog, request.query, self.settings)
        self._indexer.finish()
        return report

    @_serve.register
    def _list(self, request: ListPapers) -> Listing:
        catalog = self.catalog
        rows = [catalog.row_of(i) for i in request.ids] or catalog.newest_first(only_arrivals=request.new)
        return Listing(
            papers=list(catalog.papers(rows[request.offset :][: request.limit]).values()), total=len(rows)
        )

    @_serve.register
    def _remove(self, request: Remove) -> Removed:
        if not request.ids and not request.source:
            raise UsageError("Nothing to remove. Give paper ids, or --source NAME.")
        rows = {self.catalog.row_of(paper_id) for paper_id in request.ids}
        sources = self._sources_called(request.source) if request.source else []
        with self.catalog.transaction() as db:
            remove_papers(db, rows)
            removed = len(rows) + sum(remove_source(db, source) for source in sources)
        if self._indexer.backlog() <= removed + _QUICK_BACKLOG:
            self._indexer.finish_unless_running()
        return Removed(removed=removed)

    def _sources_called(self, name: str) -> list[str]:
        sources = self.catalog.sources_called(name)
        if not sources:
            raise StorageError(f"No papers came from {name!r}. `rag status` lists the sources.")
        if len(sources) > 1 and all(Path(source).name == name for source in sources):
            raise UsageError(f"{name!r} may mean {sources[0]} or {sources[1]}. Give the whole path.")
        return sources

    @_serve.register
    def _reindex(self, request: Reindex) -> Status:
        self.models.embedder  # noqa: B018 - an embedder that does not load must not cost the old vectors.
        self._vectors.reset()
        self._indexer.finish()
        return self._status(GetStatus())

    @_serve.register
    def _outline(self, request: GetOutline) -> Outline:
        examples = example_questions(self.catalog) if request.with_examples else []
        return Outline(papers=self.catalog.count(), by_month=self.catalog.by_month(), examples=examples)

    @_serve.register
    def _status(self, request: GetStatus) -> Status:
        catalog, settings = self.catalog, self.settings
        return Status(
            home=str(settings.home),
            format=FORMAT,
            papers=catalog.count(),
            untitled=catalog.untitled(),
            awaiting_vectors=catalog.awaiting_vectors(),
            sources=catalog.sources(),
            saved_queries=catalog.saved_queries(),
            embedder=catalog.meta("embedder") or settings.embedder,
            model=settings.model or default_writer(settings),
            ollama=running_server(settings),
        )
