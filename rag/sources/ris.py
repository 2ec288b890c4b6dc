"""RIS, with the tags that Zotero, EndNote, Mendeley, Scopus, Web of Science, Ovid and Embase use."""

import re
from collections.abc import Iterator

from rag.sources.record import Entry
from rag.sources.tagged import tagged_records
from rag.text.people import clean_people, dot_initials

_LINE = re.compile(r"\s*([A-Z][A-Z0-9]|[a-z][a-z0-9](?=  ))\s+[-–—](?:\s|$)(.*)")


def matches(head: str) -> bool:
    return bool(re.search(r"^\s*TY\s+[-–—]\s", head, re.MULTILINE | re.IGNORECASE))


def read(text: str) -> Iterator[Entry]:
    for where, tags in tagged_records(text, _LINE, "TY"):
        year, date = tags.first("PY", "Y1"), tags.first("DA", "Y1")
        years = re.findall(r"\d{4}", year)[:1]
        # Some tools put the day that they indexed the paper in DA.
        disagrees = years and re.search(r"\d{4}", date) and years[0] not in date
        names = [name for value in tags.every("AU", "A1") for name in value.split("\n")]
        yield Entry(
            where,
            title=tags.first("TI", "T1", "CT", "BT"),
            abstract=" ".join(tags.every("AB", "N2")),
            authors=clean_people([name if "," in name else dot_initials(name) for name in names]),
            date="" if disagrees else date,
            year=year,
            url=tags.first("UR", "L2", "LK").split("\n")[0],
            doi=tags.first("DO", "DI") or next((v for v in tags["M3"] + tags["L3"] if "10." in v), ""),
            arxiv=next((value for value in tags["AN"] if value.lower().startswith("arxiv:")), ""),
            venue=tags.first("T2", "JF", "JO", "JA", "J2"),
            export_id=tags.first("C8"),
        )
