"""PubMed's MEDLINE format."""

import re
from collections.abc import Iterator

from rag.sources.record import Entry
from rag.sources.tagged import tagged_records
from rag.text.people import clean_people, dot_initials

_LINE = re.compile(r"([A-Z]{2,4})[ \xa0]*[-–—](?:\s|$)(.*)")


def matches(head: str) -> bool:
    return bool(re.search(r"^PMID\s*[-–—]\s", head, re.MULTILINE))


def read(text: str) -> Iterator[Entry]:
    for where, tags in tagged_records(text, _LINE, "PMID"):
        people = clean_people(tags["FAU"] or list(map(dot_initials, tags["AU"])))
        yield Entry(
            where,
            title=tags.first("TI", "BTI"),
            abstract=tags.first("AB", "OAB"),
            authors=people + tags["CN"],
            date=tags.first("DP"),
            url=f"https://pubmed.ncbi.nlm.nih.gov/{tags.first('PMID')}/",
            doi=next((value for value in tags["AID"] + tags["LID"] if value.endswith("[doi]")), ""),
            venue=tags.first("JT", "TA"),
        )
