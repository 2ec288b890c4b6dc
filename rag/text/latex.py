"""LaTeX in titles and abstracts becomes plain text; prices and percentages are not LaTeX."""

import logging
import re
from functools import lru_cache

from pylatexenc import latex2text, latexwalker, macrospec

logging.getLogger("pylatexenc").setLevel(logging.ERROR)  # It warns of every macro that it cannot draw.

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_MARKUP = re.compile(
    rf"""\\[%&$#_]
    | \$\$[^$]{{1,400}}\$\$
    | \$(?!\s)[^$]{{1,400}}(?<!\s)\$(?!\d)          # "$5 or $10" and "$5-$10" are prices
    | \$(?:\ ?\\[^$]{{1,400}}|[<>~+-])\$
    | \\\(.{{1,400}}?\\\)
    | \\[`'^"~=.](?:\{{\\?\w\}}|\\?\w)
    | \\[cvuHk]\ [A-Za-z]
    | ~?\\[A-Za-z]+\*?(?:\[[^\]]{{0,40}}\](?=\{{))?(?:{_GROUP})*
    | (?=\{{\\){_GROUP}
    | \\[\\,;!\ ]""",
    re.VERBOSE,
)
# A common fragment, for which the parser would take a millisecond.
_STYLED_WORDS = re.compile(r"\\(?:text(?:bf|it|tt|sc)|emph|underline)\{([A-Za-z\d]+(?:[ .-][A-Za-z\d]+)*)\}")
_DROPPED = ("cite", "citep", "citet", "footnote", "label", "ref", "xspace", "color", "vspace")
_WRAPPERS = ("texttt", "textsf", "textnormal", "textsuperscript", "textsubscript", "url", "mbox", "mathsf",
             "mathbf", "mathrm", "mathit", "mathtt", "mathcal", "mathbb", "operatorname",
             "underline")  # fmt: skip
_SPELLED = {"eg": "e.g.", "ie": "i.e.", "etal": "et al.", "etc": "etc.", "LaTeX": "LaTeX", "sim": "~"}

_parsing = latexwalker.get_default_latex_context_db()
_parsing.add_context_category(
    "abstracts",
    prepend=True,
    macros=[macrospec.MacroSpec("href", "{{"), *(macrospec.MacroSpec(name, "{") for name in _WRAPPERS)],
)
_printing = latex2text.get_default_latex_context_db()
_printing.add_context_category(
    "abstracts",
    prepend=True,
    macros=[
        latex2text.MacroTextSpec("href", "%(2)s (%(1)s)"),
        *(latex2text.MacroTextSpec(name, "%s") for name in _WRAPPERS),
        *(latex2text.MacroTextSpec(name, discard=True) for name in _DROPPED),
        *(latex2text.MacroTextSpec(name, text) for name, text in _SPELLED.items()),
    ],
)
_SWITCHES = frozenset("bf it em tt sc rm sf small large itshape bfseries noindent par newline".split())
_converter = latex2text.LatexNodes2Text(latex_context=_printing)


def latex_to_text(text: str) -> str:
    """Only the marked-up fragments go to the parser, which is slow and reads a bare % as a comment."""
    if "\\" not in text and "$" not in text:
        return text
    plain = _MARKUP.sub(lambda found: _convert(found[0]), text)
    if "\\" in text:
        plain = re.sub(r"(?<=\w)~(?=\w)", " ", plain).replace("``", "“").replace("''", "”")
        plain = re.sub(r"(?<=\d)--(?=\d)", "–", plain)
        plain = re.sub(r" +(?=[.,;](?:\s|$))", "", plain)
    return plain


@lru_cache(maxsize=20_000)
def _convert(fragment: str) -> str:
    if styled := _STYLED_WORDS.fullmatch(fragment):
        return styled[1]
    macro = re.fullmatch(r"\\([A-Za-z]+)(?:\{\})?", fragment)
    if macro and _printing.get_macro_spec(macro[1]) is None and macro[1] not in _SWITCHES:
        return macro[1]  # An author's own macro usually stands for the name of their method.
    escaped = re.sub(r"(?<!\\)([%&#])", r"\\\1", fragment)
    try:
        return str(_converter.latex_to_text(escaped, latex_context=_parsing)).rstrip("\xa0")
    except Exception:  # The parser raises assorted built-in errors on macros that lack arguments.
        return re.sub(r"[\\${}]", "", fragment)
