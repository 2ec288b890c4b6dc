"""The two commands, as processes."""

import json
import os
import signal
import stat
from pathlib import Path

import psutil
import pytest

from rag.service.client import dismiss, running_service
from tests.helpers import DATA, finish, json_lines, run, start, wait_for, write_lines
from tests.scripted_ollama import scripted_ollama


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        (["ask", " "], 2, "empty"),
        (["ask", "x" * 2001], 2, "limit is 2,000"),
        (["ask", "why?", "--since", "2025-13"], 2, "2025-13"),
        (["ask", "why?", "--continue"], 2, "no earlier question"),
        (["rag", "search"], 2, "query"),
        (["rag", "show", "nobody"], 1, "nobody"),
        (["rag", "remove", "reef", "nobody"], 1, "nobody"),
        (["rag", "export", "--format", "word"], 2, "word"),
        (["rag", "serve", "--host", "0.0.0.0"], 2, "RAG_TOKEN"),
    ],
    ids=range(9),
)
def test_an_error_is_one_line_that_names_the_cause(home, command, status, cause):
    result = run(home, *command, RAG_SERVICE="off")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert cause in result.stderr


def test_a_day_of_use_through_the_service(home, tmp_path):
    (tmp_path / "photo.bin").write_bytes(bytes(range(256)))
    hostile = json.dumps({"id": "x", "title": "Red \x9b31m\x1b]0;owned\x07 \u202e[bold]tides[/bold]"})
    paths = [DATA / "formats", "-", tmp_path / "photo.bin", tmp_path / "absent.bib"]
    added = run(home, "rag", "add", *paths, "--json", stdin=hostile)
    report = json.loads(added.stdout)
    assert (added.returncode, report["added"], report["merged"] + report["unchanged"]) == (1, 3, 16)
    assert "binary" in added.stderr and "no such file" in added.stderr
    service = running_service(home)

    listing = run(home, "rag", "list").stdout
    assert "[bold]tides" in listing and not set(listing) & set("\x1b\x9b\x07\u202e")
    assert len(json_lines(run(home, "rag", "list", "--json").stdout)) == 8
    assert json.loads(run(home, "rag", "search", "fjord", "-k", 1, "--json").stdout)["papers"][0]["doi"]

    shown = run(home, "ask", "what is ReefScan?", "--quotes-only").stdout
    assert shown.index("[1]") < shown.index("Sources") < shown.index("Amara Okafor")
    assert "ReefScan" in run(home, "ask", "who wrote it?", "--continue", "--bibtex").stdout

    batch = write_lines(tmp_path / "b.jsonl", [{"id": 7, "question": "who wrote NapWell?"}, {"id": "b"}])
    answered = run(home, "ask", "--batch", batch)
    assert [(row["id"], row["status"]) for row in json_lines(answered.stdout)] == [
        (7, "answered"),
        ("b", "error"),
    ]
    assert answered.returncode == 1

    assert json.loads(run(home, "rag", "remove", "--source", "stdin", "--json").stdout) == {"removed": 1}
    assert json.loads(run(home, "rag", "status", "--json").stdout)["service"] == service.pid
    for private in (home / "service.json", Path(service.address).parent):
        assert stat.S_IMODE(private.stat().st_mode) & 0o077 == 0
    assert "Stopped the service" in run(home, "rag", "stop", RAG_CACHE=tmp_path).stdout
    assert running_service(home) is None


def test_a_warm_command_imports_nothing_heavy(home):
    run(home, "rag", "search", "coral")
    imported = run(home, "rag", "search", "coral", PYTHONPROFILEIMPORTTIME=1).stderr
    modules = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "typer" in modules
    assert not modules & {"torch", "numpy", "chromadb", "llama_index", "gradio", "httpx"}


def test_the_service_is_replaced_after_a_crash_or_new_settings_and_leaves_when_idle(home):
    def search(**variables):
        assert "ReefScan" in run(home, "rag", "search", "coral", **variables).stdout
        return running_service(home).pid

    first = search()
    os.kill(first, signal.SIGKILL)
    second = search()
    third = search(RAG_IDLE_SECONDS=4)
    assert len({first, second, third}) == 3
    wait_for(lambda: not running_service(home))


def test_a_busy_service_is_not_replaced_and_ctrl_c_cancels_its_work(home):
    with scripted_ollama("ReefScan is", ending="stall") as script:
        asking = start(home, "ask", "what is ReefScan?", **script.variables)
        wait_for(lambda: script.chats)
        busy = running_service(home).pid
        assert "ReefScan" in run(home, "rag", "search", "coral").stdout  # Other settings: no OLLAMA_HOST.
        assert psutil.pid_exists(busy) and running_service(home).pid == busy
        asking.send_signal(signal.SIGINT)
        assert finish(asking).returncode == 130
        wait_for(lambda: dismiss(home, "if idle"), seconds=30)
