"""The Python API. It works in the caller's process, and may share a library with running commands."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from rag.answer import Answer
from rag.engine import Engine
from rag.errors import SourceError
from rag.export import export
from rag.paper import Paper
from rag.requests import Add, Ask, Check, DateOrder, ListPapers, Remove, Search, Sync, anchored
from rag.results import AddReport, Removed, SearchResult, Verdict
from rag.settings import load_settings

if TYPE_CHECKING:
    from llama_index.core.base.base_query_engine import BaseQueryEngine
    from llama_index.core.retrievers import BaseRetriever

Names = str | Sequence[str] | None


class Library:
    """Get one from `Library.open`. Options are named as the commands' flags; failures are `RagError`s."""

    def __init__(self, _engine: Engine) -> None:
        self._engine = _engine

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None = None) -> Self:
        """Creates the library if need be. Without a path it is the one that the commands use."""
        return cls(Engine(load_settings(path)))

    def close(self) -> None:
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add(
        self, *paths: str | os.PathLike[str], date_order: DateOrder | None = None, encoding: str | None = None
    ) -> AddReport:
        """If a whole file cannot be read, the others are added and then the error is raised."""
        request = Add(paths=[anchored(os.fspath(p)) for p in paths], date_order=date_order, encoding=encoding)
        return _unless_failed(self._engine.run(request))

    def sync(self, query: str | None = None) -> AddReport:
        return _unless_failed(self._engine.run(Sync(query=query)))

    def remove(self, *ids: str, source: str | None = None) -> Removed:
        return self._engine.run(Remove(ids=ids, source=source))

    def show(self, id: str) -> Paper:
        return self._engine.run(ListPapers(ids=[id])).papers[0]

    def export(self, *ids: str, format: str = "bibtex") -> str:
        return export(self._engine.run(ListPapers(ids=ids)).papers, format)

    def search(
        self,
        query: str,
        *,
        k: int = 10,
        since: str | None = None,
        until: str | None = None,
        author: Names = None,
    ) -> SearchResult:
        return self._engine.run(Search(query=query, k=k, since=since, until=until, author=author))

    def ask(
        self,
        question: str,
        *,
        history: Sequence[Answer | str] = (),
        since: str | None = None,
        until: str | None = None,
        author: Names = None,
        model: str | None = None,
        quotes_only: bool = False,
        all: bool = False,
        table: Names = None,
    ) -> Answer:
        request = Ask(
            question=question, history=history, since=since, until=until, author=author,
            model=model, quotes_only=quotes_only, all=all, table=table,
        )  # fmt: skip
        return self._engine.run(request)

    def check(self, claim: str, *, paper: str | None = None) -> Verdict:
        return self._engine.run(Check(claim=claim, paper=paper))

    def as_retriever(
        self, *, k: int = 10, since: str | None = None, until: str | None = None, author: Names = None
    ) -> "BaseRetriever":
        from rag.llama import PaperRetriever

        return PaperRetriever(self._engine, {"k": k, "since": since, "until": until, "author": author})

    def as_query_engine(self, *, model: str | None = None, quotes_only: bool = False) -> "BaseQueryEngine":
        from rag.llama import CheckedQueryEngine

        return CheckedQueryEngine(self._engine, {"model": model, "quotes_only": quotes_only})

    def list(self, *, new: bool = False) -> Sequence[Paper]:
        return self._engine.run(ListPapers(new=new)).papers


def _unless_failed(report: AddReport) -> AddReport:
    if report.failed:
        raise SourceError(" ".join(f"{failure.where}: {failure.reason}." for failure in report.failed))
    return report
