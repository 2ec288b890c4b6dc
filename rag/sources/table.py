"""CSV and TSV, with whatever separator and whatever stands above the header."""

import csv
import io
from collections.abc import Iterator

from rag.errors import SourceError
from rag.sources.fields import entry_from_fields, has_column
from rag.sources.record import Entry

_HEADER_WITHIN_LINES = 30
csv.field_size_limit(2**31 - 1)  # Fields are limited later, record by record.


def _find_header(text: str) -> tuple[int, str] | None:
    """(line index, separator) of the row that names the most columns that we know."""
    best, found = 0, None
    for index, line in enumerate(text.split("\n", _HEADER_WITHIN_LINES)[:_HEADER_WITHIN_LINES]):
        for separator in ",\t;|":
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            known = [has_column(header, field) for field in ("title", "abstract", "authors", "year", "doi")]
            is_header = any(known[:2]) and len(header) > 1 and (sum(known) > 1 or max(map(len, header)) < 40)
            if is_header and sum(known) > best:
                best, found = sum(known), (index, separator)
    return found


def matches(head: str) -> bool:
    return _find_header(head) is not None


def read(text: str) -> Iterator[Entry]:
    lines = text.split("\n", _HEADER_WITHIN_LINES)
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    skip, separator = _find_header(text) or (first, ",")
    body = "\n".join(lines[skip:])
    # Web of Science's tab-separated files have two-letter tags and no quoting.
    quoting = csv.QUOTE_NONE if body.startswith("PT\t") else csv.QUOTE_MINIMAL
    rows = csv.reader(io.StringIO(body), delimiter=separator, quoting=quoting, skipinitialspace=True)  # type: ignore[arg-type]
    header = next(rows, [])
    if not has_column(header, "title") and not has_column(header, "abstract"):
        raise SourceError(
            f"no column is named title or abstract; the first row is {', '.join(header)[:100]!r}"
        )
    line = skip + 2
    for row in rows:
        where, line = f"line {line}", skip + rows.line_num + 1
        if not any(cell.strip() for cell in row) or row == header:
            continue
        if any(cell.strip() for cell in row[len(header) :]):
            yield Entry(where, problem=f"it has {len(row)} cells, and the header {len(header)}")
        elif (
            len(header) > 2
            and not any(cell.strip() for cell in row[1:])
            and (len(row) == 1 or not has_column(header[:1], "title"))
        ):
            yield Entry(where, problem=f"it has one cell, and the header {len(header)}")
        else:
            yield entry_from_fields(where, dict(zip(header, row, strict=False)))
