"""Words and stems. The keyword index stores these, so a change here needs a migration."""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import chain

import Stemmer

# A version is split from its name (Llama3 → llama 3), but short codes stay whole (R1, A40, 7B).
_WORD = re.compile(r"[^\W\d_]{3,}+(?=\d)|[^\W_]+")
WORD_OR_DECIMAL = re.compile(r"\w+(?:\.\d+)*")
_ACCENT = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_BRITISH = re.compile(
    r"(?<=\w{3})is(?=e[sdr]?$|ing$|ations?$)|(?<=\w{3})our(?=s?$|al$)|(?<=anal)ys(?=e[d]?$)"
)
_AMERICAN = {"is": "iz", "our": "or", "ys": "yz"}
_stemmer, _stemmer_lock = Stemmer.Stemmer("porter"), threading.Lock()

STOPWORDS = frozenset(
    """a about after all also am an and any are as at be been before being between both but by can could did
    do does doing done during each for from had has have having he her here his how i if in into is it its
    just me might more most much my no nor not of off on once one only or other our out over own s same she
    should so some such t than that the their them then there these they this those through to too under
    until up us very via vs was we were what when where whether which while who whom whose why will with
    would you your""".split()
)


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold().translate(_PLAIN_LETTERS)


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def squash(text: str) -> str:
    """Letters and digits only: the form in which two spellings of a title or name are equal."""
    return "".join(words(text))


def wording(text: str) -> str:
    """Between spaces, without case or punctuation. Unlike `squash`, it tells 9.13 from 91.3."""
    return " " + " ".join(WORD_OR_DECIMAL.findall(fold(text))) + " "


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    if len(word) <= 3:
        return word
    with _stemmer_lock:
        return str(_stemmer.stemWord(_BRITISH.sub(lambda found: _AMERICAN[found[0]], word)))


def stems(text: str) -> list[str]:
    return list(chain.from_iterable(map(_stems_between_spaces, text.split())))


def stem_phrase(text: str) -> str:
    """The form in which the keyword index holds a text."""
    return " ".join(stems(text))


def stemmed(text: str) -> str:
    """Between spaces, so that `in` finds whole stems only."""
    return f" {stem_phrase(text)} "


@lru_cache(maxsize=200_000)
def _stems_between_spaces(token: str) -> tuple[str, ...]:
    return tuple(map(stem, words(token)))


def content_stems(text: str) -> list[str]:
    return [stem(word) for word in words(text) if word not in STOPWORDS]
