"""Text digests: a title, "Authors:" and "Date:" lines and an abstract; or bare abstracts."""

import re
from collections.abc import Iterator

from rag.errors import SourceError
from rag.sources.record import Entry
from rag.text.people import split_people

_LABEL = re.compile(
    r"(title|authors?|date|published|year|url|link|doi|arxiv|venue|journal|abstract|summary"
    r"|categories|subjects|comments|keywords)\s*[:：]\s*(.*)",
    re.IGNORECASE,
)
_FIELDS = {"author": "authors", "published": "date", "link": "url", "journal": "venue", "summary": "abstract"}
_WRAP_WIDTH = 125
_MIN_BARE_WORDS = 25

Line = tuple[int, str]


def read(text: str) -> Iterator[Entry]:
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    lines = [(number, "" if re.fullmatch(r"[-=*_#]+", line) else line) for number, line in lines]
    labelled = any(re.match(r"(?i)(authors?|date|title)\s*[:：]", line) for _, line in lines)
    entries = list(_labelled(_paragraphs(lines)) if labelled else _bare(_paragraphs(lines)))
    if not any(_is_prose(entry.abstract) or (entry.title and entry.authors) for entry in entries):
        raise SourceError("it is not a bibliography in a known format, and holds no abstracts")
    yield from entries


def _paragraphs(lines: list[Line]) -> list[Line]:
    """Undoes hard wrapping: a line goes on if the next line's first word would not have fitted on it."""
    short = sorted(len(line) for _, line in lines if 55 <= len(line) <= _WRAP_WIDTH and line[-1] not in ".?!")
    width = short[len(short) // 2] if short else _WRAP_WIDTH
    paragraphs: list[Line] = []
    previous = ""
    for number, line in lines:
        if not line:
            previous = ""
            continue
        is_full = len(previous) + len(line.split()[0]) >= width - 6
        unfinished = previous[-1:] not in ".?!:" and not _LABEL.match(previous)
        both_wrapped = previous and max(len(previous), len(line)) <= _WRAP_WIDTH
        if both_wrapped and not _LABEL.match(line) and (is_full or (unfinished and line[0].islower())):
            paragraphs[-1] = (paragraphs[-1][0], f"{paragraphs[-1][1]} {line}")
        else:
            paragraphs.append((number, line))
        previous = line
    return paragraphs


def _is_prose(text: str) -> bool:
    pieces = text.split()
    worded = sum(bool(re.fullmatch(r"\W?[^\W\d_][\w'’-]*\W{0,2}", piece)) for piece in pieces)
    return len(pieces) >= _MIN_BARE_WORDS and worded > 0.6 * len(pieces) and "." in text


def _bare(paragraphs: list[Line]) -> Iterator[Entry]:
    for index, (number, text) in enumerate(paragraphs):
        if _is_prose(text):
            yield Entry(f"line {number}", abstract=text)
        elif index:  # A short first line is the file's heading.
            yield Entry(f"line {number}", problem="it is too short for an abstract, or not prose")


def _labelled(paragraphs: list[Line]) -> Iterator[Entry]:
    labels = [_LABEL.match(text) for _, text in paragraphs]
    names = [_FIELDS.get(label[1].lower(), label[1].lower()) if label else "" for label in labels]
    where, fields = "", dict[str, str]()
    for (number, text), label, name, following in zip(
        paragraphs, labels, names, [*names[1:], ""], strict=True
    ):
        is_title = (
            not label and following in ("authors", "date") and not (len(text) > 300 and _is_prose(text))
        )
        if is_title or name == "title" or (name in ("authors", "date") and name in fields):
            if fields:
                yield _entry(where, fields)
            fields = {}
        if not fields:
            where = f"line {number}"
        if label:
            fields[name] = label[2]
        elif is_title:
            fields["title"] = text.lstrip("# ")
        elif fields and not (fields.get("abstract") and len(text) < 60 and text[-1] not in ".?!"):
            fields["abstract"] = f"{fields.get('abstract', '')} {text}"
        elif _is_prose(text):
            yield Entry(where, abstract=text)
    if fields:
        yield _entry(where, fields)


def _entry(where: str, fields: dict[str, str]) -> Entry:
    kept = ("title", "abstract", "date", "year", "url", "doi", "arxiv", "venue")
    entry = Entry(where, authors=split_people(fields.get("authors", "")))
    for name in kept:
        setattr(entry, name, fields.get(name, ""))
    return entry
