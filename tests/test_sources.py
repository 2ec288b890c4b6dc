"""Each file in data/formats holds the same two papers."""

import gzip
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.errors import SourceError
from rag.results import Skipped
from rag.sources.files import read_file
from rag.text.latex import latex_to_text
from tests.helpers import DATA

SAMPLES = sorted((DATA / "formats").iterdir())
ABSTRACT = "We measured tidal mixing in twelve fjords. Mixing rose by 35% in winter."
EXPECTED = [
    ("Tidal mixing in Norwegian fjords", ("José Núñez", "Ingrid Sæther"), "2021-03-14", ABSTRACT),
    ("A record without an abstract", ("Wei Chen",), "2019", None),
]
SAVINGS = {
    "clean": str.encode,
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "empty lines around": lambda text: f"\n\n{text}\n\n".encode(),
    "through a word processor": lambda text: text.replace("  - ", "\xa0 – ").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def read(tmp_path):
    def read_bytes(name, data, **options):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return list(read_file(tmp_path / name, name, **options))

    return read_bytes


def essentials(records):
    return [(record.title, record.authors, record.date, record.abstract) for record in records]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_every_format_however_it_was_saved(read, sample, saving):
    assert essentials(read(sample.name, SAVINGS[saving](sample.read_text("utf-8")))) == EXPECTED


@pytest.mark.parametrize("date", ["14.03.2021", "3/14/2021", "14 March 2021", "Mar 14 2021", "2021/03/14"])
@pytest.mark.parametrize("separator", [";", "\t", "|"])
def test_a_spreadsheet_with_a_title_and_empty_rows(read, separator, date):
    rows = [["My reading list", "", ""], ["", "", ""], ["TITLE", "abstract ", "Date"], ["", "", ""]]
    rows.append(["Tides", ABSTRACT, date])
    assert essentials(read("a.csv", "\n".join(map(separator.join, rows)))) == [
        ("Tides", (), "2021-03-14", ABSTRACT)
    ]


def test_day_and_month_are_never_guessed(read):
    table = "title,date\nTides,03/04/2021\n"
    with pytest.raises(SourceError, match="--date-order"):
        read("a.csv", table)
    assert read("a.csv", table, date_order="mdy")[0].date == "2021-03-04"
    assert {record.date for record in read("a.csv", f"{table}Waves,25/04/2021")} == {
        "2021-04-03",
        "2021-04-25",
    }


def test_a_bad_record_is_skipped_with_its_place_and_reason(read):
    lines = ['{"title": "Good"}', '{"title": ', '{"year": 2020}', f'{{"title": "{"x" * 2001}"}}']
    good, *skipped = read("a.jsonl", "\n".join(lines))
    assert good.title == "Good"
    assert [item.where for item in skipped] == [f"a.jsonl, line {n}" for n in (2, 3, 4)]
    assert ["JSON" in skipped[0].reason, "neither" in skipped[1].reason, "limit" in skipped[2].reason] == [
        True
    ] * 3


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", bytes(range(256)) * 9, "binary"),
        ("a.txt", "milk\neggs\n", "not a bibliography"),
        ("a.csv", "price,amount\n1,2\n", "no column is named title"),
        ("a.bib", "", "empty"),
        ("a.json", "[" * 100 + "]" * 100, "nested"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><feed></feed>', "entities"),
        ("a.pdf", b"%PDF-1.4 broken", "PDF"),
        ("a.txt.gz", gzip.compress(b"a" * 70 * 2**20), "limit"),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_bibliography_says_why(read, name, data, cause):
    with pytest.raises(SourceError, match=cause):
        read(name, data)


@settings(max_examples=300)
@given(
    st.sampled_from(SAMPLES),
    st.lists(st.tuples(st.integers(0, 600), st.integers(0, 40), st.binary(max_size=4))),
)
def test_damaged_input_raises_only_our_own_error(read, sample, damage):
    data = sample.read_bytes()
    for at, length, junk in damage:
        data = data[:at] + junk + data[at + length :]
    with suppress(SourceError):
        assert all(
            isinstance(item, Skipped) or item.title or item.abstract for item in read(sample.name, data)
        )


def test_a_pdf_gives_its_title_and_abstract(read):
    lines = [(20, "Tidal Mixing in Fjords"), (10, "Wei Chen"), (12, "Abstract"), *[(10, ABSTRACT)] * 3]
    lines += [(12, "1 Introduction"), (10, "Fjords are deep.")]
    page = " ".join(
        f"BT /F {size} Tf 60 {740 - 22 * at} Td ({text}) Tj ET" for at, (size, text) in enumerate(lines)
    )
    pdf = f"""%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R
/Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >> >> >> endobj
4 0 obj <</Length {len(page)}>> stream\n{page}\nendstream endobj
trailer <</Root 1 0 R>>"""
    (record,) = read("a.pdf", pdf)
    assert (record.title, record.abstract) == ("Tidal Mixing in Fjords", " ".join([ABSTRACT] * 3))


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"costs $42 and scores 73.5% or 80\%", "costs $42 and scores 73.5% or 80%"),
        (r"from $5 to $7", "from $5 to $7"),
        (r"\textbf{Bold} and $\alpha$", "Bold and α"),
    ],
)
def test_latex_becomes_text_while_prices_and_percentages_survive(latex, text):
    assert latex_to_text(latex) == text
