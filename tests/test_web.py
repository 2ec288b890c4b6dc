"""`rag serve`: the page in headless Chromium, the HTTP API and MCP."""

import asyncio
import os
import shutil
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from playwright.sync_api import expect, sync_playwright

from rag.models.ollama_server import ensure_server
from rag.service.client import dismiss, running_service
from rag.service.desk import MAX_WAITING
from rag.settings import load_settings
from tests.helpers import (
    DATA,
    chroma_server,
    finish,
    free_port,
    json_lines,
    numbered_papers,
    run,
    start,
    wait_for,
    write_lines,
)
from tests.scripted_ollama import scripted_ollama

HOSTILE = '<img src=x onerror="window.owned=1"> ![a](http://127.0.0.1:9/a.png) ${window.owned=1} {{x}}'
expect.set_options(timeout=120_000)


@contextmanager
def serve(home, **variables):
    port = free_port()
    process = start(home, "rag", "serve", "--port", port, **variables)
    try:
        next(line for line in process.stderr if "Chat at" in line)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False) as client:
            yield client
    finally:
        dismiss(home, "now")
        assert finish(process).returncode == 0


@pytest.fixture(scope="module")
def site(small_library, tmp_path_factory):
    """Its Ollama is scripted, so that tests can hold an answer up."""
    home = shutil.copytree(small_library, tmp_path_factory.mktemp("web") / "library").resolve()
    paper = {"id": "x", "title": f"MarkupNet: {HOSTILE}", "url": "javascript:alert(1)"}
    paper |= {"abstract": f"We present MarkupNet {HOSTILE}.", "export_id": "ask-papers:x"}
    with scripted_ollama("ReefScan counts coral colonies in video from underwater drones.") as ollama:
        run(home, "rag", "add", write_lines(home.parent / "hostile.jsonl", [paper]), **ollama.variables)
        background = running_service(home)
        with serve(home, **ollama.variables) as client:
            assert running_service(home).pid != background.pid  # It took over.
            yield SimpleNamespace(home=home, client=client, url=str(client.base_url), ollama=ollama)


@contextmanager
def stalled(ollama):
    ollama.ending, ollama.chats = "stall", []
    ollama.released.clear()
    try:
        yield
    finally:
        ollama.ending = "stop"
        ollama.released.set()


@pytest.fixture
def open_page(site):
    program = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "google-chrome"))), None
    )
    requested = []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        context.on("request", lambda request: requested.append(request.url))

        def new_page():
            page = context.new_page()
            page.goto(site.url)
            expect(page.locator("#examples button:visible").first).to_be_visible()
            return page

        yield new_page
    assert [url for url in requested if not url.startswith((site.url, "data:", "blob:"))] == []


def ask(page, question, *, wait=True):
    done = page.locator(".exchange.done").count()
    page.get_by_placeholder("Ask about your papers").fill(question)
    page.get_by_role("button", name="Send").click()
    if wait:
        expect(page.locator(".exchange.done")).to_have_count(done + 1)
    return page.locator(".exchange").nth(done)


def test_ask_follow_up_open_a_citation_and_copy(open_page):
    page = open_page()
    first = ask(page, "What is ReefScan?")
    expect(first.locator(".written")).to_contain_text("counts coral colonies")
    expect(first.locator(".quoted")).to_contain_text("78.6%")
    first.get_by_label("Source 1").first.click()
    expect(page.locator(":popover-open mark").first).to_contain_text("We introduce ReefScan")
    page.keyboard.press("Escape")
    first.get_by_text("Copy as Markdown").click()
    expect(first.get_by_text("Copied")).to_be_visible()
    assert "> We introduce ReefScan" in page.evaluate("navigator.clipboard.readText()")
    with page.expect_download() as download:
        first.get_by_text("Download BibTeX").click()
    assert "Okafor, Amara" in download.value.path().read_text()

    other_tab = open_page()
    expect(ask(other_tab, "Which papers mention SAR?").locator("li")).to_have_count(2)
    expect(ask(page, "who wrote it?")).to_contain_text("is by Amara Okafor")
    expect(other_tab.locator(".exchange")).to_have_count(1)


def test_markup_stays_text(open_page):
    page = open_page()
    expect(ask(page, HOSTILE).locator(".question")).to_have_text(HOSTILE)
    expect(ask(page, "Which papers mention MarkupNet?").locator(".source")).to_contain_text(HOSTILE)
    page.get_by_role("tab", name="Library").click()
    expect(page.locator("#papers")).to_contain_text(HOSTILE)
    assert page.locator("#conversation img, #papers img, a[href^=javascript]").count() == 0
    assert page.evaluate("window.owned") is None


def test_evidence_comes_before_the_sentence_and_stop_ends_the_work(open_page, site):
    page = open_page()
    with stalled(site.ollama):
        exchange = ask(page, "What is ReefScan?", wait=False)
        expect(exchange.locator(".paper")).to_contain_text("ReefScan: Counting Coral")
        wait_for(lambda: site.ollama.chats)
        page.get_by_role("button", name="Stop").click()
        expect(exchange).to_contain_text("Stopped.")
        expect(ask(page, "who wrote NapWell?")).to_contain_text("Okafor")


def test_upload_search_remove_and_check(open_page, site):
    page = open_page()
    page.get_by_role("tab", name="Library").click()
    page.locator("input[type=file]").first.set_input_files(DATA / "formats/endnote.ris")
    expect(page.locator("#report")).to_contain_text("Added 2")
    expect(page.locator(".chart")).to_be_visible()
    page.get_by_placeholder("Search the library").fill("fjords")
    page.keyboard.press("Enter")
    page.locator("#papers").get_by_text("Tidal mixing").last.click()
    expect(page.locator("#card")).to_contain_text("twelve fjords")
    page.get_by_role("button", name="Remove this paper").click()
    expect(page.locator("#card")).to_contain_text("Removed")
    assert "Tidal" not in site.client.get("/api/papers").text
    page.get_by_role("tab", name="Check a claim").click()
    page.get_by_role("textbox", name="Claim").fill("Flower strips increase the number of bumblebees.")
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator("#verdict h2")).to_have_text("Supported")


def test_the_json_api(site):
    client = site.client
    assert client.post("/api/search", json={"query": "coral", "k": 1}).json()["papers"][0]["id"] == "reef"
    assert client.get("/api/papers/reef").json()["date"] == "2025-05-20"
    assert client.get("/api/papers/nobody").status_code == 404
    events = json_lines(client.post("/api/ask/stream", json={"question": "who wrote ReefScan?"}).text)
    assert [event["event"] for event in events] == ["candidates", "claim", "done"]
    assert (
        "/api/check" in client.get("/openapi.json").json()["paths"] and "/api/ask" in client.get("/docs").text
    )
    too_long = client.post("/api/ask", json={"question": "x" * 2001})
    assert too_long.status_code == 400 and "2,000" in too_long.json()["error"]
    assert client.post("/api/ask", json={"question": "why?", "model": "hf:/etc"}).status_code == 400
    assert client.post("/api/ask", content=b" " * (2**20 + 1)).status_code == 413


def test_mcp_tools(site):
    async def use():
        async with (
            streamable_http_client(f"{site.url}/mcp") as (read, write, _),
            ClientSession(read, write) as mcp,
        ):
            await mcp.initialize()
            return (await mcp.list_tools()).tools, await mcp.call_tool(
                "ask", {"question": "who wrote NapWell?"}
            )

    tools, result = asyncio.run(use())
    assert {"ask", "search", "check", "get_paper"} <= {tool.name for tool in tools}
    assert "Okafor" in result.structuredContent["text"]


@pytest.mark.parametrize("headers", [{"Host": "evil.example"}, {"Origin": "http://evil.example"}])
@pytest.mark.parametrize("route", ["/", "/api/papers", "/mcp"])
def test_a_foreign_host_or_origin_is_refused(site, route, headers):
    assert site.client.get(route, headers=headers).status_code == 403


def test_no_route_reads_a_path_or_fetches_a_url(site):
    for target in (site.home / "catalog.sqlite", f"{site.ollama.address}/api/tags"):
        assert site.client.get(f"/gradio_api/file={target}").status_code == 403
        assert site.client.get(f"/gradio_api/proxy={target}").status_code == 403
        file = {"path": str(target), "meta": {"_type": "gradio.FileData"}}
        assert (
            site.client.post("/gradio_api/queue/join", json={"data": [[file]], "fn_index": 0}).status_code
            == 403
        )


def test_twenty_clients_while_papers_are_added(site, tmp_path):
    def post(number):
        return site.client.post("/api/ask", json={"question": f"What is ReefScan{'?' * (number + 1)}"})

    with ThreadPoolExecutor(20) as pool, stalled(site.ollama):
        lakes = numbered_papers(tmp_path / "lakes.jsonl", range(150))
        adding = start(site.home, "rag", "add", lakes, **site.ollama.variables)
        asked = [pool.submit(post, number) for number in range(20)]
        finished = as_completed(asked)
        for _ in range(20 - MAX_WAITING - 1):
            assert "busy" in next(finished).result().json()["error"]
        wait_for(lambda: site.ollama.chats)
        assert site.client.post("/api/search", json={"query": "coral"}).json()["papers"][0]["id"] == "reef"
        assert len(site.ollama.chats) == 1  # The search was served while generation stood still.
        site.ollama.released.set()
    answered = {n: job.result().json() for n, job in enumerate(asked) if job.result().is_success}
    assert len(answered) == MAX_WAITING + 1
    assert all(answer["question"].count("?") == n + 1 and answer["claims"] for n, answer in answered.items())
    assert "Added 150" in finish(adding).stdout


def test_the_three_parts_of_compose_as_processes(home, tmp_path):
    port = free_port()
    variables = {"OLLAMA_HOST": ensure_server(load_settings()), "RAG_CHROMA_URL": f"http://127.0.0.1:{port}"}
    with chroma_server(tmp_path / "chroma", port), serve(home, RAG_TOKEN="secret", **variables) as client:
        for route in ("/", "/config", "/docs", "/api/papers", "/mcp", "/gradio_api/info"):
            assert client.get(route).status_code == client.get(route, auth=("a", "wrong")).status_code == 401
        assert client.get("/", auth=("anyone", "secret")).is_success
        question = {"question": "What accuracy does ReefScan reach?", "strict": True}
        answer = client.post("/api/ask", json=question, headers={"Authorization": "Bearer secret"}).json()
    assert "78.6%" in answer["text"] and answer["usage"]["output_tokens"] > 0
