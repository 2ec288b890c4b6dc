"""Against an arXiv on loopback, with the faults that the real one is known for."""

import datetime
import itertools
import time
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest

from rag.requests import Add, GetStatus, ListPapers, Sync
from rag.sources import arxiv
from tests.helpers import QuietHandler, serving

QUERY = "cat:physics.ao-ph AND abs:tides"
FEED = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">
<opensearch:totalResults>{total}</opensearch:totalResults>{entries}</feed>"""
ERROR = (
    "<entry><id>http://arxiv.org/api/errors#bad</id><title>Error</title><summary>bad query</summary></entry>"
)


def entry(number):
    day = datetime.date(2024, 1, 1) + datetime.timedelta(20 * number)
    return f"""<entry><id>http://arxiv.org/abs/2401.{number:05}v1</id><title>Tide {number}</title>
    <published>{day}T00:00:00Z</published><summary>We measure tide {number}.</summary></entry>"""


class Handler(QuietHandler):
    def do_GET(self):
        script = self.server.script
        asked = {name: values[0] for name, values in parse_qs(urlsplit(self.path).query).items()}
        script.requests.append(asked | {"time": time.time()})
        fault = script.faults.pop(0) if script.faults else None
        if isinstance(fault, int):
            return self.reply(fault, Retry_After="0")
        if "id_list" in asked:
            numbers = [n for n in range(script.papers) if asked["id_list"] == f"2401.{n:05}"]
        else:
            numbers = range(script.papers)[::-1][int(asked["start"]) :][: int(asked["max_results"])]
        entries = {"empty": "", "error": ERROR}.get(fault, "".join(map(entry, numbers)))
        feed = FEED.format(total=script.papers if "start" in asked else len(numbers), entries=entries)
        self.reply(200, feed[: -60 if fault == "cut" else None])


@pytest.fixture
def server(open_engine, tmp_path, monkeypatch):
    monkeypatch.setattr(arxiv, "PAGE", 3)
    script = SimpleNamespace(papers=8, faults=[], requests=[])
    with serving(Handler, script) as address:
        script.engine = open_engine(tmp_path / "library", arxiv_url=address, arxiv_pause=0.05, cache=tmp_path)
        yield script


@pytest.mark.parametrize("faults", [[], [None, "empty"], [429, None, 503], [None, "cut"]])
def test_a_sync_pages_and_paces_through_passing_faults(server, faults):
    server.faults = faults
    report = server.engine.run(Sync(query=QUERY))
    assert (report.added, report.failed) == (8, [])
    assert {request["search_query"] for request in server.requests} == {QUERY}
    assert all(b["time"] - a["time"] >= 0.04 for a, b in itertools.pairwise(server.requests))


def test_a_saved_query_fetches_only_what_is_new(server):
    server.engine.run(Sync(query=QUERY))
    server.papers, server.requests = 9, []
    assert server.engine.run(Sync()).added == 1 and len(server.requests) == 1
    assert [paper.title for paper in server.engine.run(ListPapers(new=True)).papers] == ["Tide 8"]


def test_an_interrupted_sync_resumes(server):
    server.faults = [None, *[500] * 5]
    report = server.engine.run(Sync(query=QUERY))
    assert report.added == 3 and "resume" in report.failed[0].reason
    server.papers, server.requests = 9, []
    assert server.engine.run(Sync()).added == 6 and server.requests[0]["start"] == "3"


def test_an_error_entry_is_no_paper_and_its_query_is_not_saved(server):
    server.faults = ["error"]
    assert "bad query" in server.engine.run(Sync(query="((")).failed[0].reason
    status = server.engine.run(GetStatus())
    assert (status.papers, status.saved_queries) == (0, [])


def test_one_paper_by_id_or_link(server):
    report = server.engine.run(
        Add(paths=["arxiv:2401.00002", "https://arxiv.org/pdf/2401.00003v1", "arxiv:2401.99999"])
    )
    assert report.added == 2 and "no paper with this id" in report.failed[0].reason
