"""Reads from the catalog. Inside the package a paper is named by its row; users see its id."""

import json
from collections.abc import Iterable
from pathlib import Path

from rag.answer import Filters
from rag.errors import UnknownPaperError
from rag.library.database import Database
from rag.paper import Paper
from rag.periods import first_day, last_day
from rag.sources.record import arxiv_reference
from rag.text.people import is_same_person, name_parts

_TITLE_WEIGHT = 2.0


class Catalog(Database):
    def count(self) -> int:
        return int(self.value("SELECT count(*) FROM papers"))

    def untitled(self) -> int:
        return int(self.value("SELECT count(*) FROM papers WHERE untitled"))

    def awaiting_vectors(self) -> int:
        return int(self.value("SELECT count(*) FROM pending CROSS JOIN papers ON row = paper"))

    def papers(self, rows: Iterable[int]) -> dict[int, Paper]:
        """In the order given, less any that were removed meanwhile."""
        found = self.rows(
            """SELECT paper, contents.json FROM json_each(?) wanted
               CROSS JOIN contents ON paper = wanted.value ORDER BY wanted.key""",
            json.dumps(list(rows)),
        )
        return {row: Paper.model_validate_json(stored) for row, stored in found}

    def newest_first(self, *, only_arrivals: bool = False) -> list[int]:
        where = "WHERE row IN (SELECT paper FROM arrivals)" if only_arrivals else ""
        return self.column(f"SELECT row FROM papers {where} ORDER BY first_day DESC, id")

    def by_date(self, rows: Iterable[int], *, newest: bool) -> list[int]:
        """Those of the papers that have a date."""
        return self.column(
            f"""SELECT row FROM json_each(?) CROSS JOIN papers ON row = value WHERE first_day IS NOT NULL
                ORDER BY first_day {"DESC" if newest else "ASC"}, papers.id""",
            json.dumps(list(rows)),
        )

    def row_of(self, paper_id: str) -> int:
        paper_id = paper_id.encode(errors="replace").decode().strip()
        reference = arxiv_reference(paper_id, bare=True)
        for spelling in (paper_id, paper_id.lower(), reference[0] if reference else None):
            row = self.value("SELECT row FROM papers WHERE id = ?", spelling) or self.value(
                "SELECT paper FROM aliases JOIN records ON digest = record WHERE id = ?", spelling
            )
            if row:
                return int(row)
        raise UnknownPaperError(
            f"No paper has the id {paper_id!r}. `rag list` and `rag search` show the ids."
        )

    def sources(self) -> dict[str, int]:
        return dict(
            self.rows(
                "SELECT source, count(DISTINCT paper) FROM origins JOIN records ON digest = record GROUP BY 1"
            )
        )

    def saved_queries(self) -> list[str]:
        return self.column("SELECT query FROM feeds ORDER BY 1")

    def sources_called(self, name: str) -> list[str]:
        """By the stored name; else a file by its base name, or the files under a folder."""
        known = sorted({*self.column("SELECT DISTINCT source FROM origins"), *self.saved_queries()})
        if name in known:
            return [name]
        return [
            s
            for s in known
            if Path(s).is_absolute() and (Path(s).name == name or Path(s).is_relative_to(name))
        ]

    def by_month(self) -> dict[str, int]:
        return dict(
            self.rows(
                """SELECT substr(first_day, 1, 7), count(*) FROM papers
                   WHERE substr(first_day, 1, 7) = substr(last_day, 1, 7) GROUP BY 1 ORDER BY 1"""
            )
        )

    def people_called(self, typed: str) -> list[tuple[int, str]]:
        """(paper, stored name) for each author whom the typed name can mean."""
        found = self.rows(
            "SELECT paper, name FROM authors WHERE family IN (SELECT value FROM json_each(?))",
            json.dumps(name_parts(typed)),
        )
        return [(row, name) for row, name in found if is_same_person(typed, name)]

    def allowed(self, filters: Filters) -> set[int] | None:
        """The papers that pass, or None for no filter. A date that is only a year must fit whole."""
        passing = [{row for row, _ in self.people_called(name)} for name in filters.authors]
        if filters.since or filters.until:
            span = first_day(filters.since or "0001"), last_day(filters.until or "9999")
            passing.append(
                set(self.column("SELECT row FROM papers WHERE first_day >= ? AND last_day <= ?", *span))
            )
        return set.intersection(*passing) if passing else None

    def too_vaguely_dated(self, filters: Filters) -> int:
        """How many papers a date filter leaves out only because their date is unknown or too coarse."""
        start, end = first_day(filters.since or "0001"), last_day(filters.until or "9999")
        return int(
            self.value(
                """SELECT count(*) FROM papers WHERE first_day IS NULL
                   OR (last_day >= ?1 AND first_day <= ?2 AND (first_day < ?1 OR last_day > ?2))""",
                start,
                end,
            )
        )

    def keyword_scores(self, expression: str, limit: int, allowed: set[int] | None) -> dict[int, float]:
        """BM25, best first. `expression` is FTS5 syntax made from stems, never from raw text."""
        within = "" if allowed is None else "AND +rowid IN (SELECT value FROM json_each(?3))"
        return dict(
            self.rows(
                f"""SELECT rowid, -bm25(keywords, {_TITLE_WEIGHT}, 1.0) AS score FROM keywords
                    WHERE keywords MATCH ?1 {within} ORDER BY score DESC LIMIT ?2""",
                expression,
                limit,
                *([] if allowed is None else [json.dumps(list(allowed))]),
            )
        )

    def matching(self, expression: str) -> set[int]:
        return set(self.column("SELECT rowid FROM keywords WHERE keywords MATCH ?", expression))

    def count_matching(self, expression: str) -> int:
        return int(self.value("SELECT count(*) FROM keywords WHERE keywords MATCH ?", expression))

    def keyword_sample(self, expression: str, limit: int) -> list[int]:
        return self.column("SELECT rowid FROM keywords WHERE keywords MATCH ? LIMIT ?", expression, limit)

    def frequency(self, phrase: str) -> int:
        """How many papers hold these stems, in this order."""
        return self.count_matching(f'"{phrase}"')

    def frequencies(self, stems: set[str]) -> dict[str, int]:
        """For those of the stems that occur at all."""
        return dict(
            self.rows(
                "SELECT term, doc FROM json_each(?) CROSS JOIN vocabulary ON term = value",
                json.dumps(list(stems)),
            )
        )

    def without_vectors(self, rows: set[int]) -> set[int]:
        return set(
            self.column(
                "SELECT paper FROM json_each(?) CROSS JOIN pending ON paper = value", json.dumps(list(rows))
            )
        )

    def owners(self, key: str) -> list[tuple[int, str, int]]:
        """(paper, its spelling, rank) for each paper that coined this name."""
        return self.rows("SELECT paper, name, rank FROM names WHERE key = ? ORDER BY rank DESC, paper", key)

    def long_forms(self, short: str) -> list[tuple[str, int]]:
        return self.rows(
            "SELECT long, count(*) FROM acronyms WHERE short = ? GROUP BY 1 ORDER BY 2 DESC, 1", short
        )

    def short_forms(self, long: str) -> list[str]:
        return self.column(
            "SELECT short FROM acronyms WHERE long = ? GROUP BY 1 ORDER BY count(*) DESC, 1", long
        )
