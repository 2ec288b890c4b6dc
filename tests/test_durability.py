"""Nothing is lost: through crashes, damage, full disks, upgrades and a Chroma server that goes away."""

import os
import random
import resource
import shutil
import sqlite3
import subprocess
import threading
import time
from contextlib import closing

import pytest
from filelock import FileLock

from rag.errors import ServerError, StorageError
from rag.events import listening
from rag.library.migrations import FORMAT
from rag.requests import Add, Ask, GetStatus, ListPapers, Reindex, Remove, Search
from tests.helpers import (
    DATA,
    PAPERS,
    PROGRAMS,
    chroma_server,
    finish,
    free_port,
    json_lines,
    numbered_papers,
    start,
    wait_for,
)

KILLS = int(os.environ.get("KILLS", 3))


def ids(engine):
    return {paper.id for paper in engine.run(ListPapers()).papers}


def assert_vectors_match_the_catalog(engine):
    engine.run(Search(query="lake"))
    assert engine.run(GetStatus()).awaiting_vectors == 0
    with engine._vectors.opened() as collection:
        stored = {int(chunk.partition(":")[0]) for chunk in collection.get(include=[])["ids"]}
    assert stored == set(engine.catalog.newest_first())


def test_kill_9_at_random_moments(open_engine, home, tmp_path):
    moments = random.Random(7)
    for trial in range(KILLS):
        with closing(open_engine(home)) as engine:
            before = ids(engine)
        file = numbered_papers(
            tmp_path / f"{trial // 3}.jsonl", range(trial // 3 * 300, trial // 3 * 300 + 300)
        )
        command = [["add", file], ["reindex"], ["remove", "--source", file]][trial % 3]
        process = start(home, "rag", *command, RAG_SERVICE="off")
        # Timed from the first write, since a kill during the imports would show nothing.
        log = home / "catalog.sqlite-wal"
        wait_for(lambda: process.poll() is not None or (log.exists() and log.stat().st_size))  # noqa: B023
        time.sleep(moments.uniform(0, 2.5 if trial % 3 == 2 else 12))
        process.kill()
        process.communicate()
        lakes = {row["id"] for row in json_lines(file.read_text())}
        with closing(open_engine(home)) as engine:
            assert before - (lakes if trial % 3 == 2 else set()) <= ids(engine)
            if trial % 3 == 0:
                engine.run(Add(paths=[str(file)]))
            elif trial % 3 == 2 and lakes & ids(engine):
                engine.run(Remove(source=str(file)))
            assert ids(engine) == (before - lakes if trial % 3 == 2 else before | lakes)
            assert_vectors_match_the_catalog(engine)


def test_commands_at_once_lose_nothing(open_engine, tmp_path):
    files = [numbered_papers(tmp_path / f"{n}.jsonl", range(30 * n, 30 * n + 40)) for n in range(2)]
    processes = [start(tmp_path / "new", "rag", "add", file, RAG_SERVICE="off") for file in files]
    engine = open_engine(tmp_path / "new")
    engine.run(Add(paths=[str(PAPERS)]))
    assert [finish(process).returncode for process in processes] == [0, 0]
    assert len(ids(engine)) == 75
    assert_vectors_match_the_catalog(engine)


@pytest.mark.parametrize("damage", ["missing", "garbage"])
def test_a_lost_chroma_folder_is_rebuilt_with_a_message(open_engine, home, damage):
    if damage == "missing":
        shutil.rmtree(home / "chroma")
    for file in home.glob("chroma/*/chroma.sqlite3"):
        file.write_bytes(b"garbage" * 999)
    with listening((events := []).append):
        assert_vectors_match_the_catalog(open_engine(home))
    assert any("rebuilding" in event.message for event in events if event.event == "notice")


def test_keywords_work_while_vectors_are_awaited(engine):
    engine._vectors.reset()
    with FileLock(engine.settings.home / "indexer.lock"):  # As another process would.
        answer = engine.run(Ask(question="which papers mention coral?", quotes_only=True))
        assert engine.run(Search(query="coral")).papers[0].id == "reef"
    assert (answer.sources[0].id, answer.coverage.awaiting_vectors) == ("reef", 5)


def test_indexing_waits_while_a_question_is_answered(open_engine, home):
    engine = open_engine(home)
    engine._vectors.reset()
    pulses, awaiting = [], []

    def index():
        with listening(lambda event: event.event == "pulse" and pulses.append(event)):
            engine._indexer.finish()

    def meanwhile(event):
        if event.event == "candidates":
            other_process.release()
            indexing.start()
            wait_for(lambda: len(pulses) > 30 or not indexing.is_alive())
            awaiting.append(engine.catalog.awaiting_vectors())

    indexing, other_process = threading.Thread(target=index), FileLock(home / "indexer.lock")
    other_process.acquire()
    with listening(meanwhile):
        engine.run(Ask(question="which papers mention coral?", quotes_only=True))
    indexing.join()
    assert (awaiting, engine.catalog.awaiting_vectors()) == ([5], 0)


def test_a_full_disk_gives_a_clear_error_and_damages_nothing(open_engine, home, tmp_path):
    file = numbered_papers(tmp_path / "lakes.jsonl", range(900))
    result = subprocess.run(
        [PROGRAMS / "rag", "add", file],
        env=os.environ | {"RAG_HOME": str(home), "RAG_SERVICE": "off"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "disk is not full" in result.stderr
    engine = open_engine(home)
    assert len(ids(engine)) == 5
    assert_vectors_match_the_catalog(engine)


def test_a_read_only_folder_gives_a_clear_error(open_engine, home):
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    result = subprocess.run(
        [*unprivileged, PROGRAMS / "rag", "remove", "reef"],
        env=os.environ | {"RAG_HOME": str(home)},
        capture_output=True,
        text=True,
    )
    subprocess.run(["chmod", "-R", "u+w", home], check=True)
    assert result.returncode == 1 and "read-only" in result.stderr
    assert len(ids(open_engine(home))) == 5


def test_a_library_in_format_1_opens_whole(open_engine, tmp_path):
    """The fixture is never made again: every release must open what the first one stored."""
    engine = open_engine(shutil.copytree(DATA / "format-1", tmp_path / "old"))
    for row in json_lines(PAPERS.read_text("utf-8")):
        assert row.items() <= engine.run(ListPapers(ids=[row["id"]])).papers[0].model_dump().items()
    assert engine.run(GetStatus()).sources == {"papers.jsonl": 5}
    assert engine.run(Search(query="pollinating insects")).papers[0].id == "bees"
    assert engine.run(Add(paths=[str(PAPERS)])).unchanged == 5


def test_a_newer_format_is_refused_untouched(open_engine, home):
    with closing(sqlite3.connect(home / "catalog.sqlite")) as db:
        db.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    with pytest.raises(StorageError, match="Upgrade"):
        open_engine(home)
    assert {path: path.read_bytes() for path in home.rglob("*") if path.is_file()} == before


def test_another_embedder_is_refused(open_engine, home):
    with pytest.raises(StorageError, match="rag reindex"):
        open_engine(home, embedder="someone/else").run(Search(query="coral"))


def test_two_libraries_on_a_chroma_server_that_goes_away_in_mid_add(open_engine, tmp_path):
    port, lakes = free_port(), str(numbered_papers(tmp_path / "lakes.jsonl", range(200)))
    one, other = (open_engine(tmp_path / name, chroma_url=f"http://127.0.0.1:{port}") for name in "ab")
    with chroma_server(tmp_path / "server", port) as server:
        one.run(Add(paths=[str(PAPERS)]))

        def kill_halfway(event):
            if event.event == "progress" and event.task == "Making vectors" and event.done:
                server.kill()

        with listening(kill_halfway), pytest.raises(ServerError, match="Chroma server"):
            other.run(Add(paths=[lakes]))
    with chroma_server(tmp_path / "server", port):
        one.run(Remove(ids=["reef"]))
        assert_vectors_match_the_catalog(one)
        one.run(Reindex())
        assert one.run(Search(query="pollinating insects")).papers[0].id == "bees"
        assert (len(ids(one)), len(ids(other))) == (4, 200)
        assert_vectors_match_the_catalog(other)
    assert not (tmp_path / "a" / "chroma").exists()


def test_a_copied_library_leaves_the_originals_vectors_on_the_server(open_engine, tmp_path):
    url = f"http://127.0.0.1:{(port := free_port())}"
    with chroma_server(tmp_path / "server", port):
        with closing(open_engine(tmp_path / "a", chroma_url=url)) as original:
            original.run(Add(paths=[str(PAPERS)]))
        copy = open_engine(shutil.copytree(tmp_path / "a", tmp_path / "b"), chroma_url=url)
        assert_vectors_match_the_catalog(copy)
        with open_engine(tmp_path / "a", chroma_url=url)._vectors.opened() as collection:
            assert collection.count() == 5


def test_reindexing_to_a_server_that_is_not_there_keeps_the_vectors(open_engine, home):
    engine = open_engine(home, chroma_url=f"http://127.0.0.1:{free_port()}")
    with pytest.raises(ServerError, match="Chroma server"):
        engine.run(Reindex())
    assert engine.catalog.awaiting_vectors() == 0
