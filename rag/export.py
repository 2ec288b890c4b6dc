"""Papers as BibTeX, RIS, CSL-JSON and JSON Lines. Each carries its id, so that it reads back the same."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from rag.errors import UsageError
from rag.library.identity import digest
from rag.paper import Paper
from rag.sources.bibtex import ESCAPES
from rag.sources.record import EXPORT_MARK
from rag.text.people import clean_people, family_name, given_and_family
from rag.text.words import STOPWORDS, words

_ESCAPE = str.maketrans(ESCAPES)


def export(papers: Sequence[Paper], format: str) -> str:
    if format.lower() not in _WRITERS:
        raise UsageError(f"Unknown format {format!r}. Use one of: {', '.join(_WRITERS)}.")
    return _WRITERS[format.lower()](papers)


def citation_key(paper: Paper) -> str:
    """Made from the paper alone, so that it is the same in every export."""
    word = next((w for w in words(paper.title or paper.abstract or "") if w not in STOPWORDS), "")
    family = family_name(paper.authors[0]) if paper.authors else ""
    readable = re.sub(r"[^a-z0-9]", "", f"{family}{(paper.date or '')[:4]}{word}")
    return f"{readable or 'paper'}-{digest(paper.id)[:8]}"


def _inverted(name: str) -> str | None:
    """As "Family, Given"; None for a name that must be kept whole, such as an organisation's."""
    given, family = given_and_family(name)
    inverted = f"{family}, {given}"
    is_person = given and not re.search(r"\b(?:and|of|for|group|team|consortium)\b", name, re.IGNORECASE)
    return inverted if is_person and clean_people([inverted]) == [name] else None


def _bibtex(paper: Paper) -> str:
    def text(value: str | None) -> str:
        return (value or "").translate(_ESCAPE)

    def verbatim(value: str | None) -> str:
        return re.sub(r"[{}\\]", lambda character: f"%{ord(character[0]):X}", value or "")

    year, month, *_ = f"{paper.date or ''}-".split("-")
    fields = {
        "title": paper.title and f"{{{text(paper.title)}}}",  # The inner braces keep the capitals.
        "author": " and ".join(text(_inverted(name)) or f"{{{text(name)}}}" for name in paper.authors),
        "year": year,
        "month": month.lstrip("0"),
        "date": paper.date,
        "journal": text(paper.venue),
        "doi": verbatim(paper.doi),
        "url": verbatim(paper.url),
        "eprint": paper.arxiv_id,
        "archiveprefix": paper.arxiv_id and "arXiv",
        "abstract": text(paper.abstract),
        "exportid": text(EXPORT_MARK + paper.id),
    }
    body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{'article' if paper.venue else 'misc'}{{{citation_key(paper)},\n{body}}}\n"


def _ris(paper: Paper) -> str:
    tags = [
        ("TY", "JOUR" if paper.venue else "GEN"),
        ("ID", citation_key(paper)),
        ("TI", paper.title),
        *(("AU", _inverted(name) or f"{name},") for name in paper.authors),
        ("PY", (paper.date or "")[:4]),
        ("DA", (paper.date or "").replace("-", "/")),
        ("T2", paper.venue),
        ("DO", paper.doi),
        ("UR", paper.url),
        ("AN", paper.arxiv_id and f"arXiv:{paper.arxiv_id}"),
        ("AB", paper.abstract),
        ("C8", EXPORT_MARK + paper.id),
    ]
    return "".join(f"{tag}  - {value}\n" for tag, value in tags if value) + "ER  - \n"


def _csl(paper: Paper) -> dict[str, Any]:
    item = {
        "id": citation_key(paper),
        "type": "article-journal" if paper.venue else "article",
        "title": paper.title,
        "author": [
            dict(zip(("given", "family"), given_and_family(name), strict=True))
            if _inverted(name)
            else {"literal": name}
            for name in paper.authors
        ],
        "issued": paper.date and {"date-parts": [[int(part) for part in paper.date.split("-")]]},
        "container-title": paper.venue,
        "DOI": paper.doi,
        "URL": paper.url,
        "number": paper.arxiv_id and f"arXiv:{paper.arxiv_id}",
        "abstract": paper.abstract,
        "note": EXPORT_MARK + paper.id,
    }
    return {name: value for name, value in item.items() if value}


def _json_line(paper: Paper) -> str:
    fields = paper.model_dump(include=set(Paper.model_fields)) | {"export_id": EXPORT_MARK + paper.id}
    return json.dumps(fields, ensure_ascii=False) + "\n"


_WRITERS: dict[str, Callable[[Sequence[Paper]], str]] = {
    "bibtex": lambda papers: "\n".join(map(_bibtex, papers)),
    "ris": lambda papers: "\n".join(map(_ris, papers)),
    "csl": lambda papers: json.dumps(list(map(_csl, papers)), indent=1, ensure_ascii=False) + "\n",
    "jsonl": lambda papers: "".join(map(_json_line, papers)),
}
