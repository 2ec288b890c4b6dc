"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator

import bibtexparser
from bibtexparser import model
from bibtexparser.middlewares.names import split_multiple_persons_names

from rag.sources.dates import join_date
from rag.sources.record import EXPORT_MARK, Entry
from rag.text.latex import latex_to_text
from rag.text.people import clean_people

# Braces are spelled out because BibTeX counts \{ and \} when it balances a field.
ESCAPES = {
    "\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "%": r"\%", "&": r"\&",
    "$": r"\$", "#": r"\#", "_": r"\_", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
}  # fmt: skip
_LITERALS = {escape: character for character, escape in ESCAPES.items()} | {r"\{": "{", r"\}": "}"}
_ESCAPED = re.compile("|".join(map(re.escape, _LITERALS)))
# Private-use stand-ins carry literal characters past the LaTeX converter.
_HIDE = {character: chr(0xF0000 + index) for index, character in enumerate(ESCAPES)}
_REVEAL = str.maketrans({hidden: character for character, hidden in _HIDE.items()})

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # Its failures are reported as skipped records.


def matches(head: str) -> bool:
    return bool(re.search(r"^\s*@[A-Za-z]+\s*[{(]", head, re.MULTILINE))


def read(text: str) -> Iterator[Entry]:
    library = bibtexparser.parse_string(text, parse_stack=[])
    strings = {string.key.lower(): _value(string.value, {}) for string in library.strings}
    for block in library.blocks:
        where = f"line {(block.start_line or 0) + 1}"
        # A repeated key or field troubles LaTeX, not us.
        if isinstance(block, model.DuplicateBlockKeyBlock | model.DuplicateFieldKeyBlock):
            block = block.ignore_error_block or block
        if isinstance(block, model.Entry):
            yield _entry(where, {field.key.lower(): _value(field.value, strings) for field in block.fields})
        elif isinstance(block, model.ParsingFailedBlock):
            yield Entry(where, problem="its braces, quotes or commas do not balance")


def _value(raw: str, strings: dict[str, str]) -> str:
    """Without its enclosing marks, and with @string names and # concatenation resolved."""
    parts, depth, quoted, start = [], 0, False, 0
    for mark in re.finditer(r'\\.|[{}"#]', raw):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        quoted ^= mark[0] == '"' and depth == 0
        if mark[0] == "#" and depth == 0 and not quoted:
            parts.append(raw[start : mark.start()].strip())
            start = mark.end()
    parts.append(raw[start:].strip())
    return "".join(
        part[1:-1] if part[:1] + part[-1:] in ("{}", '""') else strings.get(part.lower(), part)
        for part in parts
    )


def _entry(where: str, fields: dict[str, str]) -> Entry:
    exported = fields.get("exportid", "").startswith(EXPORT_MARK)

    def plain(value: str) -> str:
        hidden = _ESCAPED.sub(lambda escape: _HIDE[_LITERALS[escape[0]]], " ".join(value.split()))
        if not exported:
            hidden = re.sub(r"(?<=[\w.])~(?=\w)", " ", latex_to_text(hidden))
        return re.sub(r"[{}]", "", hidden).translate(_REVEAL)

    def first(*names: str) -> str:
        return next((plain(fields[name]) for name in names if fields.get(name)), "")

    authors = []
    for name in split_multiple_persons_names(" ".join(fields.get("author", "").split())):
        is_organisation = re.fullmatch(r"\{(?:[^{}]|\{\})*\}", name)
        authors += [plain(name)] if is_organisation else clean_people([plain(name)])
    on_arxiv = first("eprinttype", "archiveprefix").lower() in ("arxiv", "")
    return Entry(
        where,
        title=first("title"),
        abstract=first("abstract"),
        authors=authors,
        date=first("date") or join_date(first("year"), first("month"), first("day")),
        year=first("year"),
        url=re.sub(r"\\url|\\(?=[_%&#])|[{}]", "", fields.get("url", "")),
        doi=first("doi"),
        arxiv=first("eprint", "arxivid") if on_arxiv else "",
        venue=first("journal", "journaltitle", "booktitle", "eventtitle"),
        export_id=first("exportid"),
        is_plain=True,
    )
