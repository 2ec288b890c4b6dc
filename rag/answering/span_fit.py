"""Whether some words are the kind of thing that a question asks for, and more than an echo of it."""

import re

from rag.answering.asked import Asked
from rag.paper import Paper
from rag.retrieval.passages import Passage
from rag.retrieval.search import Searcher
from rag.text.names import TOKEN, acronyms, looks_like_name, own_names
from rag.text.numbers import QUANTITY
from rag.text.words import STOPWORDS, content_stems, stem_phrase, stems

_SCALE = r"[ -]?(?:[KkMBT]|thousand|million|billion)\b"
# What the question says, and how the text must then go on from the number.
_UNITS = [
    (
        r"\bhow long\b.*\b(?:take|took|last|train|run|follow)|\bduration\b",
        r"[\w.,]+\W*(?:\w+\W)?(?:ms|(?:milli)?second|minute|hour|day|week|month|year)s?\b",
    ),
    (r"\b(?:rate|accuracy|percent(?:age)?)\b", rf"\d+\.\d++(?!{_SCALE})|[\w.,]+ ?(?:%|per|point|pp|e-)"),
    (r"\bscore\b", rf"\d[\d.,]*+(?!{_SCALE})"),
]
_DATA = frozenset(stems("dataset benchmark corpus database environment"))
_ALWAYS_NAMED = _DATA | frozenset(stems("model backbone algorithm optimizer software hardware simulator"))


class Fit:
    def __init__(self, asked: Asked, question: str, paper: Paper, searcher: Searcher) -> None:
        self._asked, self._searcher = asked, searcher
        self._known = set(stems(question)) | {s for name in own_names(paper)[:1] for s in stems(name.text)}
        self._unit = next((unit for cue, unit in _UNITS if re.search(cue, question, re.IGNORECASE)), "")
        self._defined = dict(acronyms(paper.abstract or ""))
        self._kind = "".join(stems(asked.focus)[-1:]) if asked.wanted == "thing" else ""
        self._is_acronym = bool(self._kind and searcher.catalog.long_forms(self._kind.removesuffix("s")))
        # "Which CNN?" is not answered by "convolutional neural network", nor by the paper's own "CNN-X".
        spelled_out = [long for short, long in self._defined.items() if self._is_known(short)]
        self._known |= set(stems(" ".join(spelled_out)))

    @property
    def needs_name(self) -> bool:
        """Unlike its "components", a paper's "dataset" is told by a name or not at all."""
        return self._is_acronym or self._kind in _ALWAYS_NAMED

    def __call__(self, span: str, home: Passage) -> bool:
        start = max(home.text.find(span), 0)
        if self._asked.wanted in ("count", "amount"):
            return any(
                not self._is_known(number[0]) and re.match(self._unit, home.text[number.start() :])
                for number in QUANTITY.finditer(home.text, start, start + len(span))
            )
        if self._asked.wanted == "thing":
            return any(map(self._is_particular, TOKEN.finditer(home.text, start, start + len(span))))
        return not set(content_stems(span)) <= self._known

    def is_in(self, sentence: Passage) -> bool:
        """Whether the sentence holds a number or a name of the kind asked for."""
        return self._asked.wanted != "explanation" and self(sentence.text, sentence)

    def _is_known(self, text: str) -> bool:
        return set(stems(text)) - STOPWORDS <= self._known

    def _is_particular(self, token: re.Match[str]) -> bool:
        """A name, and not a word for a whole kind of thing that every other paper uses."""
        name = re.sub(r"(?<=[A-Z])(?:-[a-z]+)+$", "", token[0])  # CNN-based
        is_name = looks_like_name(name) or (name[0].isupper() and token.string[: token.start()].endswith(" "))
        if not is_name or self._is_known(name) or self._is_another_kind(name, token.string[token.end() :]):
            return False
        catalog = self._searcher.catalog
        return catalog.frequency(stem_phrase(name)) <= max(3, catalog.count() / 4)

    def _is_another_kind(self, name: str, after: str) -> bool:
        if self._kind in _DATA and re.search(r"\d[bB]\b", name):  # A model's size.
            return True
        if self._is_acronym and self._kind in stems(name)[:1]:
            return True
        # What the abstract spells out says what it is.
        long = next((long for short, long in self._defined.items() if name in (short, *long.split())), None)
        if not long or not (self._is_acronym or self._kind in _DATA):
            return False
        return self._kind not in stems(f"{long} {' '.join(after.split()[: len(long.split()) + 2])}")
