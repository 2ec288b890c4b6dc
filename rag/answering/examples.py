"""Questions that suit the library in use, made from its own names, acronyms and authors."""

from rag.library.catalog import Catalog
from rag.text.names import TITLE, acronyms
from rag.text.words import stem_phrase


def example_questions(catalog: Catalog) -> list[str]:
    names = catalog.column(
        """SELECT name FROM names JOIN papers ON row = paper WHERE rank = ?
           GROUP BY key HAVING count(*) = 1 ORDER BY first_day DESC, name LIMIT 3""",
        TITLE,
    )
    authors = catalog.column(
        "SELECT name FROM authors GROUP BY name HAVING count(*) > 1 ORDER BY count(*) DESC, name LIMIT 1"
    )
    questions = [f"What is {name}?" for name in names[:1]]
    questions += [f"Which papers use {acronym}?" for acronym in _topic(catalog)]
    questions += [f"Compare {names[1]} and {names[2]}"] if len(names) == 3 else []
    return [*questions, *(f"Papers by {name}" for name in authors), "What are the latest papers?"]


def _topic(catalog: Catalog) -> list[str]:
    """An acronym that several papers define, and that is not the subject of the whole library."""
    defined = catalog.rows(
        "SELECT short, min(paper) FROM acronyms GROUP BY 1 HAVING count(*) > 1 ORDER BY count(*) DESC, 1 "
        "LIMIT 50"
    )
    for short, row in defined:
        if catalog.frequency(short) <= max(3, catalog.count() / 12):
            texts = [paper.abstract or "" for paper in catalog.papers([row]).values()]
            return [found for found, _ in acronyms(" ".join(texts)) if stem_phrase(found) == short][:1]
    return []
