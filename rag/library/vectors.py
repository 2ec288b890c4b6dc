"""The chunks' vectors: storing a paper's, and finding the papers nearest to a query."""

import numpy as np

from rag.library.chroma import ChromaStore

_MAX_LISTED = 2000  # Beyond this a filter is applied after the search, not sent as a list.
_MAX_BATCH = 5000


class Vectors(ChromaStore):
    def replace(self, rows: list[int], chunks: dict[int, np.ndarray]) -> None:
        """Makes the vectors of these papers exactly `chunks`."""
        ids = [f"{row}:{index}" for row, vectors in chunks.items() for index in range(len(vectors))]
        embeddings = [vector for vectors in chunks.values() for vector in vectors]
        with self.opened() as collection:
            collection.delete(where={"paper": {"$in": rows}})
            for start in range(0, len(ids), _MAX_BATCH):
                batch = ids[start : start + _MAX_BATCH]
                collection.upsert(
                    ids=batch,
                    embeddings=embeddings[start : start + _MAX_BATCH],
                    metadatas=[{"paper": _row(chunk)} for chunk in batch],
                )

    def nearest(self, vector: np.ndarray, limit: int, allowed: set[int] | None) -> dict[int, float]:
        """Each paper's cosine with its nearest chunk, best first."""
        wanted, where = 2 * limit, None
        if allowed is not None and len(allowed) <= _MAX_LISTED:
            where = {"paper": {"$in": sorted(allowed) or [-1]}}
        elif allowed is not None:
            wanted = min(wanted * self._catalog.count() // len(allowed), 4 * _MAX_BATCH)
        with self.opened() as collection:
            found = collection.query([vector], n_results=wanted, where=where, include=["distances"])
        scores: dict[int, float] = {}
        for chunk, distance in zip(found["ids"][0], found["distances"][0], strict=True):
            if (allowed is None or _row(chunk) in allowed) and len(scores) < limit:
                scores.setdefault(_row(chunk), 1 - distance)
        return scores

    def similarity(self, vector: np.ndarray, rows: list[int]) -> dict[int, float]:
        """Exact cosines for papers that the nearest-neighbour search did not reach."""
        if not rows:
            return {}
        marks = ",".join("?" * len(rows))
        counts = self._catalog.rows(f"SELECT row, chunks FROM papers WHERE row IN ({marks})", *rows)
        ids = [f"{row}:{index}" for row, count in counts for index in range(count)]
        if not ids:
            return {}
        with self.opened() as collection:
            found = collection.get(ids=ids, include=["embeddings"])
        scores: dict[int, float] = {}
        for chunk, embedding in zip(found["ids"], found["embeddings"], strict=True):
            scores[_row(chunk)] = max(scores.get(_row(chunk), -1.0), float(embedding @ vector))
        return scores


def _row(chunk_id: str) -> int:
    return int(chunk_id.partition(":")[0])
