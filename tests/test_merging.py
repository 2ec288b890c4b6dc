"""Identity, merging and export, on the catalog alone."""

import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.export import citation_key, export
from rag.library.catalog import Catalog
from rag.library.changes import add_records
from rag.paper import Paper
from rag.results import AddReport
from rag.settings import bundled
from rag.sources.files import read_file
from rag.sources.record import Record
from tests.helpers import DATA

LONG = "We measured tidal mixing in twelve fjords over three winters and compared it with the wind. " * 3
RECORDS = st.builds(
    Record,
    title=st.sampled_from([None, "Tides", "TIDES.", "Waves"]),
    abstract=st.sampled_from([LONG.strip(), f"{LONG}More.", "Another text."]),
    authors=st.sampled_from([(), ("Wei Chen",), ("W. Chen", "Ana Silva"), ("Bo Berg",)]),
    date=st.sampled_from([None, "2021", "2021-03-14", "2020-01"]),
    arxiv_id=st.sampled_from([None, None, "2101.00001", "2101.00002"]),
    doi=st.sampled_from([None, None, "10.1234/a", "10.1234/b"]),
)
TEXT = st.lists(st.sampled_from([*'{}\\%$&#_~^"@,é', " x", "\\alpha", "--", " and y"]), max_size=8).map(
    lambda pieces: f"Word{''.join(pieces)}"
)
PAPER = st.builds(
    Paper,
    id=st.just("some-id"),
    title=TEXT,
    abstract=st.none() | TEXT,
    authors=st.lists(
        st.sampled_from(["José Núñez", "Ludwig van Beek", "Plato", "Food and Drug Group"]), unique=True
    ),
    date=st.sampled_from([None, "2021", "2021-03", "2021-03-04"]),
    doi=st.sampled_from([None, "10.1234/a_b"]),
    url=st.sampled_from([None, "https://example.org/a_b?c=1%20d"]),
    venue=st.none() | TEXT,
)


def library_of(*batches):
    with tempfile.TemporaryDirectory() as folder, closing(Catalog(Path(folder))) as catalog:
        for batch in batches:
            with catalog.transaction() as db:
                add_records(db, batch, "test", AddReport())
        return list(catalog.papers(catalog.newest_first()).values())


def fields(papers):
    return sorted(paper.model_dump_json(exclude={"id"}) for paper in papers)


def test_the_seeds_are_137_papers_in_any_order_and_however_often():
    files = [list(read_file(path, "seeds")) for path in sorted(bundled("seeds").iterdir())]
    papers = library_of(*files)
    assert (sum(map(len, files)), len(papers), sum(not paper.title for paper in papers)) == (150, 137, 17)
    assert library_of(*reversed(files), *files) == papers


@settings(max_examples=60)
@given(st.lists(RECORDS, max_size=6), st.randoms())
def test_adding_is_idempotent_and_independent_of_order(records, random):
    shuffled = random.sample(records * 2, 2 * len(records))
    assert fields(library_of(*([record] for record in shuffled))) == fields(library_of(records))


def test_the_same_papers_from_every_tool_are_two_papers_with_the_fuller_fields():
    full, bare = library_of(*(read_file(path, "a") for path in (DATA / "formats").iterdir()))
    assert (full.arxiv_id, full.doi, full.venue) == ("2103.00001", "10.1234/fjord.7", "Journal of Cold Seas")
    assert bare.abstract is None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"arxiv_id": "2101.00001"}, {"arxiv_id": "2101.00002"}),
        ({"authors": ["Wei Chen"]}, {"authors": ["Bo Berg"]}),
    ],
)
def test_namesakes_stay_apart_and_a_record_that_fits_both_joins_neither(one, other):
    assert len(library_of([Record(title="Tides", **given) for given in (one, other, {})])) == 3


def test_a_title_gains_its_abstract_and_its_first_id_still_resolves(tmp_path):
    with closing(Catalog(tmp_path)) as catalog:
        ids = []
        for record in (Record(title="Tides"), Record(title="Tides", abstract=LONG, arxiv_id="2101.00001")):
            with catalog.transaction() as db:
                add_records(db, [record], "test", AddReport())
            ids += catalog.column("SELECT id FROM papers")
        (paper,) = catalog.papers({catalog.row_of(paper_id) for paper_id in ids}).values()
    assert len(set(ids)) == 2 and paper.abstract == LONG


@settings(max_examples=40)
@given(PAPER)
@pytest.mark.parametrize(
    ("format", "suffix"), [("bibtex", "bib"), ("ris", "ris"), ("csl", "json"), ("jsonl", "jsonl")]
)
def test_an_export_reads_back_the_same(tmp_path, format, suffix, paper):
    (file := tmp_path / f"export.{suffix}").write_text(export([paper], format), "utf-8")
    assert library_of(read_file(file, "export")) == [paper]


def test_bibtex_keys_are_unique_and_special_signs_are_escaped():
    papers = [Paper(id=name, title="100% {sure} \\input", authors=["Wei Chen"], date="2021") for name in "ab"]
    assert len(set(map(citation_key, papers))) == 2
    assert r"100\% \textbraceleft{}sure\textbraceright{} \textbackslash{}input" in export(papers, "bibtex")
