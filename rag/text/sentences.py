"""Sentence boundaries as offsets, so that a quote is always a slice of its source."""

import re

_BOUNDARY = re.compile(r"""[.!?]["'”’)\]]*\s+(?=["'“‘(\[]?(?:[^\W_a-z]|[a-z]+[A-Z\d]))""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|al|vs|cf|Dr|Mr|Mrs|Ms|Prof|St|Figs?|Eq|Sec|No|approx|ca|resp|w\.r\.t|U\.S|U\.K|Inc)"
    r"|(?:^|[a-z,] (?:by|of|and) )[A-Z]|(?:^|: )\d)\.$"
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    spans, start = [], len(text) - len(text.lstrip())
    for boundary in _BOUNDARY.finditer(text):
        stop = boundary.start() + 1
        if not _ABBREVIATION.search(text[start:stop][-24:]):
            spans.append((start, boundary.start() + len(boundary.group().rstrip())))
            start = boundary.end()
    if text[start:].strip():
        spans.append((start, len(text.rstrip())))
    return spans


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
