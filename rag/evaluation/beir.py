"""Scores search on a data set in BEIR layout: corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import ir_measures

from rag.engine import Engine
from rag.errors import SourceError, UnknownPaperError
from rag.events import Progress, emit, notify
from rag.library.identity import digest
from rag.library.intake import store
from rag.paper import Paper, full_text
from rag.requests import MAX_QUESTION_CHARACTERS, Search
from rag.results import AddReport, Skipped
from rag.settings import Settings
from rag.sources.files import read_file
from rag.sources.record import Record
from rag.text.json_lines import numbered_lines, parse_object
from rag.text.words import squash

_MEASURES = [ir_measures.nDCG @ 10, ir_measures.R @ 10, ir_measures.R @ 100]


def score_search(folder: Path, split: str | None, settings: Settings) -> dict[str, float]:
    """The corpus gets a library of its own in the cache, which later runs reuse."""
    judgements = _read_qrels(_qrels_file(folder, split))
    queries = _read_queries(_file(folder, "queries.jsonl"))
    if missing := set(judgements) - set(queries):
        raise SourceError(f"The qrels name the query {min(missing)!r}, which queries.jsonl lacks.")
    if empty := [query for query in judgements if not queries[query].strip()]:
        raise SourceError(f"The query {empty[0]!r} in queries.jsonl is empty.")
    if long := sum(len(queries[query]) > MAX_QUESTION_CHARACTERS for query in judgements):
        notify(f"Queries that are cut to {MAX_QUESTION_CHARACTERS:,} characters: {long}.")
    corpus = _file(folder, "corpus.jsonl", "corpus.jsonl.gz").resolve()
    home = settings.cache / f"beir-{digest(f'{corpus} {corpus.stat().st_mtime} {settings.embedder}')}"
    with closing(Engine(settings.model_copy(update={"home": home, "chroma_url": None}))) as engine:
        _take_in(corpus, engine)
        run = {}
        for done, query in enumerate(judgements, 1):
            hits = engine.run(Search(query=queries[query][:MAX_QUESTION_CHARACTERS], k=100)).papers
            run[query] = {hit.id: float(-rank) for rank, hit in enumerate(hits)}
            rising = sorted(judgements[query].items(), key=lambda item: item[1])  # A duplicate's best counts.
            judgements[query] = {_stored_id(document, engine): grade for document, grade in rising}
            emit(Progress(task="Searching", done=done, total=len(judgements)))
    scores = ir_measures.calc_aggregate(_MEASURES, judgements, run)
    return {"queries": len(run)} | {str(measure): round(float(scores[measure]), 4) for measure in _MEASURES}


def _take_in(corpus: Path, engine: Engine) -> None:
    report = AddReport()
    store(engine.catalog, _documents(corpus), str(corpus), report)
    for failure in report.failed:
        raise SourceError(f"{failure.where}: {failure.reason}.")
    for first in report.skipped[:1]:
        notify(f"Documents skipped: {len(report.skipped)}. The first is {first.where}: {first.reason}.")


def _documents(corpus: Path) -> Iterator[Record | Skipped]:
    """Passages of one article share its title, and would merge; so such a title becomes part of the text."""
    items = list(read_file(corpus, corpus.name))
    titles = Counter(squash(item.title) for item in items if isinstance(item, Record) and item.title)
    for item in items:
        if isinstance(item, Record) and titles[squash(item.title or "")] > 1:
            text = full_text(Paper(id="", title=item.title, abstract=item.abstract))
            item = item.model_copy(update={"title": None, "abstract": text})
        yield item


def _stored_id(document: str, engine: Engine) -> str:
    """Duplicates in a corpus become one paper, under one of their ids."""
    with suppress(UnknownPaperError):
        return next(iter(engine.catalog.papers([engine.catalog.row_of(document)]).values())).id
    return document


def _file(folder: Path, *names: str) -> Path:
    path = next((folder / name for name in names if (folder / name).is_file()), None)
    if not path:
        raise SourceError(f"{folder} has no {names[0]}. Name a folder in BEIR layout.")
    return path


def _qrels_file(folder: Path, split: str | None) -> Path:
    paths = [folder / "qrels" / f"{name}.tsv" for name in ([split] if split else ["test", "dev", "train"])]
    return next((path for path in paths if path.is_file()), paths[0])


def _read_qrels(path: Path) -> dict[str, dict[str, int]]:
    judgements: dict[str, dict[str, int]] = defaultdict(dict)
    for place, (number, line) in enumerate(numbered_lines(path)):
        try:
            query, document, grade = line.split("\t") if "\t" in line else line.split()
            judgements[query][document] = int(grade)
        except ValueError as error:
            if place:  # The first line may be a header.
                raise SourceError(
                    f"{path}, line {number}: expected a query id, a paper id and a grade."
                ) from error
    if not any(judgements.values()):
        raise SourceError(f"{path} holds no judgements.")
    return {query: grades for query, grades in judgements.items() if grades}


def _read_queries(path: Path) -> dict[str, str]:
    queries = {}
    for number, line in numbered_lines(path):
        try:
            fields = parse_object(line)
            queries[str(fields["_id"])] = str(fields["text"] or "")
        except (ValueError, KeyError) as error:
            raise SourceError(f"{path}, line {number}: expected an object with _id and text.") from error
    return queries
