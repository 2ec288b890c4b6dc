"""Speed as ratios, each side measured in the same run. Run it on an otherwise idle machine.

python -m evals.benchmark answers QUESTIONS OUT     also records each system's answers in OUT
python -m evals.benchmark indexing PAPERS.jsonl
python -m evals.benchmark scale SMALL_LIBRARY LARGE_LIBRARY
python -m evals.benchmark command LIBRARY
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import psutil
import typer

from evals.baselines import Baseline, answer_line
from rag.answer import Timings
from rag.engine import Engine
from rag.evaluation.questions import read_questions
from rag.evaluation.run import seed_library
from rag.events import Event, Progress, listening
from rag.requests import Add, Ask, Check, ListPapers, Request, Search
from rag.service.client import ServiceClient, dismiss, running_service
from rag.settings import bundled, load_settings

app = typer.Typer(add_completion=False)
TOPICS = [
    "speculative decoding",
    "graph neural networks for molecules",
    "hallucination detection",
    "federated learning with differential privacy",
    "machine translation for low-resource languages",
]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def show(name: str, ours: float, other: float) -> None:
    print(f"{name:<52} {ours / other:6.3f}   ({ours:.2f} / {other:.2f})", flush=True)


@app.command()
def answers(questions: Path, out: Path) -> None:
    settings, asked = seed_library(load_settings()), read_questions([questions])
    out.mkdir(parents=True, exist_ok=True)
    baseline, timings = Baseline(settings), defaultdict[str, list[Timings]](list)
    with closing(Engine(settings)) as engine:
        engine.seed_if_new()
        papers = engine.run(ListPapers()).papers
        baseline.index(papers)
        engine.run(Ask(question=f"Summarise {next(p.title for p in papers if p.title)}", strict=True))
        for system in ("ours", "stock", "plain"):  # In turn, since Ollama caches one prompt's prefix.
            with (out / f"{system}.jsonl").open("w", encoding="utf-8") as file:
                for question in asked:
                    request = Ask(question=question.question, history=question.history, strict=True)
                    answer = engine.run(request) if system == "ours" else baseline.ask(system, question)
                    print(answer_line(question, answer), file=file, flush=True)
                    timings[system].append(answer.timings)
    ours, stock, plain = (median(timing.total for timing in timings[system]) for system in timings)
    show("Median warm answer, against stock's", ours, stock)
    show("Median warm answer, against plain's", ours, plain)
    show("First evidence, against stock's answer", median(t.evidence for t in timings["ours"]), stock)


@app.command()
def indexing(file: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings, stored = load_settings(folder), list[float]()

        def note_keywords(event: Event) -> None:
            if isinstance(event, Progress) and event.task == "Reading records":
                stored.append(time.perf_counter())

        with closing(Engine(load_settings(Path(folder, "warm")))) as warm:  # Neither side pays for imports.
            warm.run(Add(paths=[str(bundled("seeds"))]))
        with closing(Engine(settings, models=warm.models)) as engine:
            add, started = partial(engine.run, Add(paths=[str(file)])), time.perf_counter()
            with listening(note_keywords):
                first = seconds(add)
            again, papers = seconds(add), engine.run(ListPapers()).papers
        stock = seconds(partial(Baseline(settings).index, papers, Path(folder, "stock")))
    show("Abstracts indexed a second, against stock's", len(papers) / first, len(papers) / stock)
    show("Until keyword search works, against full indexing", stored[-1] - started, first)
    show("Adding the file again, against the first time", again, first)


@app.command()
def scale(small: Path, large: Path) -> None:
    searches, lists = {}, {}
    for home in (small, large):
        client = ServiceClient(load_settings(home))
        client.run(Ask(question="which papers prune attention heads?", strict=True))
        searches[home] = median(seconds(partial(client.run, Search(query=topic))) for topic in TOPICS * 2)
        given = [client.run(Ask(question=f"which papers study {topic}?", strict=True)) for topic in TOPICS]
        lists[home] = median(answer.timings.total for answer in given)
        print(f"{home}: papers and seconds a list", [(len(a.sources), a.timings.total) for a in given])
        if home == large:
            _show_memory(home, client)
        dismiss(home.resolve(), "now")
    show("Search, large library against small", searches[large], searches[small])
    show("A list, large library against small", lists[large], lists[small])


@app.command()
def command(home: Path) -> None:
    def run(*arguments: str) -> float:
        environment = os.environ | {"RAG_HOME": str(home)}
        return seconds(partial(subprocess.run, arguments, env=environment, check=True, capture_output=True))

    searches = [run(str(Path(sys.executable).with_name("rag")), "search", topic) for topic in TOPICS * 2]
    imports = median(run(sys.executable, "-c", "import sentence_transformers") for _ in range(3))
    dismiss(home.resolve(), "now")
    show("Warm `rag search`, against importing the embedder", median(searches[1:]), imports)


def _show_memory(home: Path, client: ServiceClient) -> None:
    service = running_service(home.resolve())
    assert service, "RAG_SERVICE must not be off"
    loading_models: list[Request[Any]] = [
        Ask(question="how many languages does the low-resource paper cover?"),
        Check(claim=TOPICS[0]),
    ]
    for request in loading_models:
        client.run(request)
        gigabytes = psutil.Process(service.pid).memory_info().rss / 1e9
        print(f"The service's memory after {type(request).__name__}: {gigabytes:.2f} GB", flush=True)


if __name__ == "__main__":
    app()
