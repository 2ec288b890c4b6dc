"""The layout that RIS and MEDLINE share: a tag, a dash and a value, continued on untagged lines."""

import re
from collections import defaultdict
from collections.abc import Iterator


class Tags(defaultdict[str, list[str]]):
    def first(self, *tags: str) -> str:
        return next((value for tag in tags for value in self[tag] if value), "")

    def every(self, *tags: str) -> list[str]:
        return next((self[tag] for tag in tags if any(self[tag])), [])


def tagged_records(text: str, line_pattern: re.Pattern[str], opener: str) -> Iterator[tuple[str, Tags]]:
    """A record runs to the next opener, so one that lacks its end tag does not swallow its neighbour."""
    where, tags, values = "", None, None
    for number, line in enumerate(text.split("\n"), 1):
        match = line_pattern.match(line.lstrip("\ufeff"))
        if match and match[1].upper() == opener:
            if tags:
                yield where, tags
            where, tags = f"line {number}", Tags(list)
        if match and tags is not None:
            values = tags[match[1].upper()]
            values.append(match[2].strip())
        elif values and line.strip():
            values[-1] += f"\n{line.strip()}"
    if tags:
        yield where, tags
