"""The numbers that a text states, in one spelling."""

import re

_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_VALUES = {word: value for value, word in enumerate(_WORDS)} | {
    "thirteen": 13, "fourteen": 14, "fifteen": 15, "sixteen": 16, "seventeen": 17, "eighteen": 18,
    "nineteen": 19, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70,
    "eighty": 80, "ninety": 90, "hundred": 100, "dozen": 12, "half": 0.5, "twice": 2,
}  # fmt: skip
del _VALUES["one"], _VALUES["zero"]  # Far more often a pronoun, or part of a term.
_SCALES = {"k": "K", "thousand": "K", "m": "M", "million": "M", "b": "B", "billion": "B", "trillion": "T"}
_DIGITS = r"\d+(?:,\d{3})*(?:\.\d+)?"
_SPELLED = rf"\b(?:{'|'.join(_VALUES)})\b"
_NUMBER = re.compile(rf"({_DIGITS}|{_SPELLED})(?:[ -]?({'|'.join(_SCALES)})\b)?", re.IGNORECASE)
# A quantity stands by itself; the 4 of GPT-4 and the 1 of R1 do not.
QUANTITY = re.compile(rf"(?<![\w.@])(?<![^\W\d]-)(?<!\w\d-){_DIGITS}|{_SPELLED}(?!-)", re.IGNORECASE)


def numbers(text: str) -> set[str]:
    """1,000 as 1000, three as 3, 7 billion as 7B."""
    return {
        f"{float(_VALUES.get(value.lower()) or value.replace(',', '')):.12g}{_SCALES.get(scale.lower(), '')}"
        for value, scale in _NUMBER.findall(text)
        if value.isascii()
    }
