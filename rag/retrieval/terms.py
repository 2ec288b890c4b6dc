"""A query's words as the library spells them: typos mended, acronyms expanded both ways."""

import math
import re
import string
from dataclasses import dataclass, replace

from rag.library.catalog import Catalog
from rag.models.registry import Models
from rag.text.names import TOKEN, looks_like_name
from rag.text.words import STOPWORDS, content_stems, fold, squash, stem, stem_phrase, stemmed, words

_LONGEST_EXPANSION = 6
_SHORTEST_TYPO = 6
_SAMPLE = 30


@dataclass(frozen=True)
class Term:
    """A word, name or defined phrase. Each spelling is a run of stems."""

    text: str
    spellings: tuple[str, ...]
    papers: int
    weight: float
    is_name: bool

    @property
    def expression(self) -> str:
        return "(" + " OR ".join(f'"{spelling}"' for spelling in self.spellings) + ")"

    def is_in(self, stemmed: str) -> bool:
        return any(f" {spelling} " in stemmed for spelling in self.spellings)

    @property
    def is_blurred(self) -> bool:
        """A name that stemming makes equal to other words, as it does ACTE to "act"."""
        own = self.spellings[0]
        return self.is_name and self.text.isalpha() and fold(self.text) not in (own, f"{own}s")

    def is_written_in(self, text: str) -> bool:
        """Stricter than `is_in` for a blurred name, which must be there letter for letter."""
        if not self.is_blurred:
            return self.is_in(stemmed(text))
        others = replace(self, spellings=self.spellings[1:])
        return fold(self.text) in words(text) or others.is_in(stemmed(text))


def coverage(terms: list[Term], text: str) -> float:
    """The share of the terms' weight that the text holds."""
    stemmed_text, total = stemmed(text), sum(term.weight for term in terms)
    return sum(term.weight for term in terms if term.is_in(stemmed_text)) / total if total else 1.0


def any_of(terms: list[Term]) -> str:
    """An FTS5 expression for ranking: every word by itself, and every other spelling as a phrase."""
    parts = [part for term in terms for part in (*content_stems(term.text), *term.spellings[1:])]
    return " OR ".join(f'"{part}"' for part in dict.fromkeys(parts))


class Lexicon:
    def __init__(self, catalog: Catalog, models: Models) -> None:
        self._catalog, self._models = catalog, models

    def is_common(self, word: str) -> bool:
        """An everyday word, or a regular form of one."""
        knows, word = self._models.embedder.knows, fold(word)
        base = re.sub(r"(?:ing|ed|es|s|ly|er)$", "", word)
        return word.isalpha() and (knows(word) or (len(base) > 3 and (knows(base) or knows(base + "e"))))

    def mend(self, text: str) -> str:
        return re.sub(
            rf"(?<![\w-])[a-z]{{{_SHORTEST_TYPO},24}}(?![\w-])", lambda word: self._mend(word[0]), text
        )

    def _mend(self, word: str) -> str:
        if self._catalog.frequency(stem(word)) or self.is_common(word) or self._catalog.owners(word):
            return word
        near = {edit for edit in _edits(word) if edit[0] == word[0]}
        counts = self._catalog.frequencies({stem(edit) for edit in near})
        known = [edit for edit in near if stem(edit) in counts and edit in words(self._sample(stem(edit)))]
        return max(known, key=lambda edit: (self.is_common(edit), counts[stem(edit)], edit), default=word)

    def terms(self, text: str) -> list[Term]:
        tokens, found, at = TOKEN.findall(text), list[Term](), 0
        total = self._catalog.count()
        while at < len(tokens):
            length, shorts = self._defined_phrase(tokens[at : at + _LONGEST_EXPANSION])
            typed = " ".join(tokens[at : at + length])
            at += length
            if not content_stems(typed):
                continue
            spellings = [stem_phrase(typed), *shorts]
            if length == 1:
                spellings += self._other_spellings(typed)
            spellings = list(dict.fromkeys(spellings))
            papers = self._catalog.count_matching(" OR ".join(f'"{spelling}"' for spelling in spellings))
            is_name = bool(shorts) or self._is_name(typed, spellings[0])
            found.append(
                Term(typed, tuple(spellings), papers, math.log((total + 1) / (papers + 0.5)), is_name)
            )
        return list({term.spellings[0]: term for term in found}.values())

    def _defined_phrase(self, tokens: list[str]) -> tuple[int, list[str]]:
        """How many of these tokens spell out an acronym, and that acronym with its other spellings."""
        for length in range(len(tokens), 0, -1):
            phrase = stem_phrase(" ".join(tokens[:length]))
            for short in self._catalog.short_forms(phrase) if " " in phrase else ():
                meanings = self._meanings(short)
                if phrase in meanings and self._may_be_acronym(short):
                    return length, [short, *meanings]
        return 1, []

    def _may_be_acronym(self, token: str) -> bool:
        """Not an everyday word, unless the library's papers always write it in capitals."""
        if looks_like_name(token) or not self.is_common(token):
            return True
        return bool(self._catalog.long_forms(fold(token))) and self._is_name(token, fold(token))

    def _meanings(self, short: str) -> list[str]:
        """The usual long form and its variants; a rarer, unrelated one belongs to another field."""
        longs = [long for long, _ in self._catalog.long_forms(short)]
        usual = set(longs[0].split()) if longs else set()
        return [long for long in longs if 2 * len(usual & set(long.split())) > len(usual)][:6]

    def _other_spellings(self, token: str) -> list[str]:
        others = [stem(squash(token))] if "-" in token else []
        if self._may_be_acronym(token):
            singular = stem_phrase(token.removesuffix("s"))
            for short in dict.fromkeys([stem_phrase(token), singular]):
                if meanings := self._meanings(short):
                    others += [short, *meanings]
        return others

    def _is_name(self, token: str, spelling: str) -> bool:
        """By its shape; a lower-case word, if the library's papers never write it in lower case."""
        if looks_like_name(token):
            return True
        if not token[0].isalpha() or fold(token) in STOPWORDS:
            return False
        inside_a_sentence = rf"(?<![.?!:] )(?<![^\W_]){re.escape(token)}(?![a-z])(?:-?\d)?"
        written = re.findall(inside_a_sentence, self._sample(spelling), re.IGNORECASE)
        if not written or any(spelled.islower() for spelled in written):
            return False
        return not self.is_common(token) or any(map(looks_like_name, written))

    def _sample(self, spelling: str) -> str:
        """Some abstracts that hold these stems."""
        rows = self._catalog.keyword_sample(f'"{spelling}"', _SAMPLE)
        return " ".join(paper.abstract or "" for paper in self._catalog.papers(rows).values())


def _edits(word: str) -> set[str]:
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    edits = {left + right[1:] for left, right in cuts}
    edits |= {left + right[1] + right[0] + right[2:] for left, right in cuts if len(right) > 1}
    for letter in string.ascii_lowercase:
        edits |= {left + letter + right[skip:] for left, right in cuts for skip in (0, 1)}
    return edits
