"""The title and abstract from the first pages of a paper."""

import re
import threading
from collections.abc import Iterator

import pypdfium2
from pypdfium2 import raw

from rag.errors import SourceError
from rag.sources.record import Entry

_ABSTRACT = re.compile(
    r"^\s*(?:A ?b ?s ?t ?r ?a ?c ?t|Summary)\b[\s.:—–-]*(.{100,5000}?)"
    r"(?=^\s*(?:(?:\d|I)\.?\s*)?(?:I ?ntroduction|Background\s*$|Key ?words|Index Terms|CCS Concepts|©)"
    r"|^\s*1\.?\s+(?-i:[A-Z])[^\n.]{3,40}$|^\s*[∗*†]|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_BROKEN_WORD = re.compile("[\x02\ufffe]")  # PDFium's mark for a hyphen at the end of a line.
_pdfium_lock = threading.Lock()  # PDFium is not thread-safe.


def read(data: bytes) -> Iterator[Entry]:
    try:
        with _pdfium_lock, pypdfium2.PdfDocument(data) as document:
            pages = [document[index].get_textpage() for index in range(min(len(document), 2))]
            texts = [page.get_text_range().replace("\r\n", "\n") for page in pages]
            title = _largest_text(pages[0]) if pages else ""
    except pypdfium2.PdfiumError as error:
        raise SourceError(f"the PDF is damaged or has a password ({error})") from error
    if not "".join(texts).strip():
        raise SourceError("the PDF holds no text; if it is a scan, run OCR on it first")
    abstract = next(filter(None, map(_ABSTRACT.search, texts)), None)
    if not abstract:
        raise SourceError('its first two pages have no section headed "Abstract"')
    stamp = re.search(r"(arXiv:\S+)\s+\[[\w.-]+\]", texts[0])
    yield Entry(
        "page 1",
        title=_mend(title, texts[0]),
        abstract=_mend(abstract[1], " ".join(texts)),
        arxiv=stamp[1] if stamp else "",
        is_plain=True,
    )


def _mend(text: str, context: str) -> str:
    """Joins words broken across lines, keeping the hyphen if the paper writes the word with one."""

    def join(broken: re.Match[str]) -> str:
        hyphenated = f"{broken[1]}-{broken[2]}"
        keeps = hyphenated in context or not broken[2].islower() or "-" in broken[1]
        return hyphenated if keeps else broken[1] + broken[2]

    return re.sub(rf"([\w-]+){_BROKEN_WORD.pattern}\s*(\w+)", join, text)


def _largest_text(page: pypdfium2.PdfTextPage) -> str:
    """The first run of the largest upright type. arXiv's stamp is larger, but stands on its side."""
    characters, sizes, matrix = [], [], raw.FS_MATRIX()
    for index in range(min(page.count_chars(), 3000)):
        raw.FPDFText_GetMatrix(page, index, matrix)
        characters.append(chr(raw.FPDFText_GetUnicode(page, index)))
        sizes.append(0 if characters[-1].isspace() else raw.FPDFText_GetFontSize(page, index) * abs(matrix.d))
    largest = sorted(sizes)[-8:][0] if sizes else 0  # The eighth largest, to pass over a drop capital.
    start = next((index for index, size in enumerate(sizes) if size >= largest - 0.1), 0)
    end, on_new_line = start, False
    while end < len(sizes) and not (on_new_line and 0 < sizes[end] < largest - 0.5):
        on_new_line = characters[end] in "\r\n" or (on_new_line and not sizes[end])
        end += 1
    return "".join(characters[start:end]).strip(" \r\n∗*†")
