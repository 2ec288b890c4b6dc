"""A library's Chroma collection, embedded or on a server. When it is lost, it is started anew."""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from rag.errors import RagError, ServerError, StorageError, one_line
from rag.events import notify
from rag.library.catalog import Catalog
from rag.library.database import cannot_write, set_meta
from rag.library.identity import digest
from rag.library.lease import Lease
from rag.settings import Settings

_LOW_DISK_BYTES = 20 * 2**20
# Failures that are no sign of damage, and so no reason to start anew.
_UNWRITABLE = re.compile(r"read-?only|permission|full|space|too large|i/o", re.IGNORECASE)
_PASSING = re.compile(r"too many open|locked|timed out|temporarily|out of memory", re.IGNORECASE)


class VectorsLostError(StorageError):
    """The store was damaged, and has been emptied; every paper awaits its vectors again."""


class ChromaStore:
    def __init__(self, catalog: Catalog, settings: Settings) -> None:
        self._catalog, self._settings = catalog, settings
        self._folder = settings.home / "chroma"
        self._lease = Lease(settings.home / "chroma.lock", self._disconnect)
        self._client: Any = None
        self._collection: Any = None

    def close(self) -> None:
        self._lease.release()

    def verify(self) -> None:
        """Opens the store, so that anything lost is marked as awaiting vectors."""
        with suppress(VectorsLostError), self.opened():
            pass

    @contextmanager
    def opened(self) -> Iterator[Any]:
        """The collection, for this process alone."""
        self.check_embedder()
        with self._lease.use():
            try:
                if self._collection is None:
                    self._open()
                yield self._collection
            except (RagError, GeneratorExit):
                raise
            except BaseException as error:
                # A panic in Chroma's Rust core does not derive from Exception.
                if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
                    raise
                self._disconnect()
                raise self._failure(error) from error

    def check_embedder(self) -> None:
        stored = self._catalog.meta("embedder")
        if stored not in (None, self._settings.embedder):
            raise StorageError(
                f"This library's vectors were made with {stored}, not {self._settings.embedder}. "
                "Run `rag reindex` to make them again, or set the embedder back."
            )

    def reset(self) -> None:
        """Starts an empty store. The catalog is told first, so a crash halfway leaves nothing unmarked."""
        with self._lease.use():
            self._disconnect()
            self._check_server()
            # A collection under another place is in use by the library that this one was copied from.
            old = self._name() if self._catalog.meta("place") == self._place() else None
            with self._catalog.transaction() as db:
                set_meta(db, vectors=uuid.uuid4().hex, embedder=self._settings.embedder, place=self._place())
                db.execute("DELETE FROM pending")
                db.execute("INSERT INTO pending (paper) SELECT row FROM papers")
                db.execute("UPDATE papers SET chunks = 0")
            if self._settings.chroma_url:
                with suppress(Exception):  # An old collection that stays only takes up room.
                    if old:
                        self._connect().delete_collection(old)
            elif self._folder.is_file():
                self._folder.unlink()
            else:
                shutil.rmtree(self._folder, ignore_errors=True)

    def _place(self) -> str:
        """On a server the folder is part of the name, so that a copied library does not share vectors."""
        url = self._settings.chroma_url
        return digest(f"{url} {self._settings.home}") if url else "embedded"

    def _name(self) -> str:
        return f"papers-{self._catalog.meta('place')}-{self._catalog.meta('vectors')}"

    def _connect(self) -> Any:
        import chromadb

        options = chromadb.Settings(anonymized_telemetry=False)
        if url := self._settings.chroma_url:
            parts = urlsplit(url if "//" in url else f"http://{url}")
            secure = parts.scheme == "https"
            return chromadb.HttpClient(
                parts.hostname, parts.port or (443 if secure else 8000), secure, settings=options
            )
        # A fresh folder for each rebuild: a reused one brings back old metadata.
        return chromadb.PersistentClient(self._folder / str(self._catalog.meta("vectors")), options)

    def _check_server(self) -> None:
        """A mistyped address must not cost the vectors that exist."""
        try:
            if self._settings.chroma_url:
                self._connect().heartbeat()
        except Exception as error:
            raise self._failure(error) from error

    def _open(self) -> None:
        if self._catalog.meta("place") != self._place():
            if self._catalog.meta("place"):
                notify("The vectors were stored elsewhere; rebuilding them here from the catalog.")
            self.reset()
        with self._crash_guard():
            self._client = self._connect()
            collection = self._client.get_or_create_collection(
                self._name(),
                embedding_function=None,
                configuration={"hnsw": {"space": "cosine", "ef_search": 200}},
            )
            expected = self._catalog.value(
                "SELECT total(chunks) FROM papers WHERE row NOT IN (SELECT paper FROM pending)"
            )
            if collection.count() < expected or (expected and not _finds_its_own(collection)):
                raise self._lost("vectors are missing")
        self._collection = collection

    @contextmanager
    def _crash_guard(self) -> Iterator[None]:
        """A damaged index can kill the process that opens it. One death may be chance; two are not."""
        marker = self._settings.home / "chroma.opening"
        deaths = marker.stat().st_size if marker.exists() else 0
        marker.write_bytes(b"." * (deaths + 1))
        try:
            if deaths >= 2:
                raise self._lost("opening it ended the process twice")
            yield
        finally:
            marker.unlink(missing_ok=True)

    def _failure(self, error: BaseException) -> RagError:
        cause = one_line(error)
        if url := self._settings.chroma_url:
            return ServerError(
                f"The Chroma server at {url} failed: {cause}. Start it, or unset RAG_CHROMA_URL."
            )
        if _UNWRITABLE.search(cause) or shutil.disk_usage(self._settings.home).free < _LOW_DISK_BYTES:
            return cannot_write(self._folder, cause)
        if isinstance(error, MemoryError) or _PASSING.search(cause):
            return StorageError(f"Chroma cannot work just now: {cause}. Close other programs, and try again.")
        return self._lost(cause)

    def _lost(self, cause: str) -> VectorsLostError:
        notify(f"The Chroma store is missing or damaged ({cause}); rebuilding it from the catalog.")
        self.reset()
        return VectorsLostError(f"The Chroma store failed ({cause}). Run `rag reindex`.")

    def _disconnect(self) -> None:
        client, self._client, self._collection = self._client, None, None
        if client is not None:
            with suppress(Exception):
                client.close()


def _finds_its_own(collection: Any) -> bool:
    """`count` reads Chroma's SQLite file, and stays right when the index files are gone."""
    sample = collection.get(limit=1, include=["embeddings"])["embeddings"]
    return len(sample) > 0 and bool(collection.query(sample, n_results=1, include=["distances"])["ids"][0])
