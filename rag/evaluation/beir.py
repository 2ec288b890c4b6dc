"""Scores search on a data set in BEIR layout: corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv."""

from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path

import ir_measures

from rag.engine import Engine
from rag.errors import SourceError, UnknownPaperError
from rag.events import Progress, emit
from rag.library.identity import digest
from rag.requests import Add, Search
from rag.settings import Settings
from rag.text.json_lines import numbered_lines, parse_object

_MEASURES = [ir_measures.nDCG @ 10, ir_measures.R @ 10, ir_measures.R @ 100]


def score_search(folder: Path, split: str | None, settings: Settings) -> dict[str, float]:
    """The corpus gets a library of its own in the cache, which later runs reuse."""
    judgements = _read_qrels(_qrels_file(folder, split))
    queries = _read_queries(_file(folder, "queries.jsonl"))
    if missing := set(judgements) - set(queries):
        raise SourceError(f"The qrels name the query {min(missing)!r}, which queries.jsonl lacks.")
    corpus = _file(folder, "corpus.jsonl").resolve()
    home = settings.cache / f"beir-{digest(f'{corpus} {corpus.stat().st_mtime} {settings.embedder}')}"
    with closing(Engine(settings.model_copy(update={"home": home, "chroma_url": None}))) as engine:
        for failure in engine.run(Add(paths=[str(corpus)])).failed:
            raise SourceError(f"{failure.where}: {failure.reason}.")
        run = {}
        for done, query in enumerate(judgements, 1):
            hits = engine.run(Search(query=queries[query], k=100)).papers
            run[query] = {hit.id: float(-rank) for rank, hit in enumerate(hits)}
            judgements[query] = {_stored_id(doc, engine): grade for doc, grade in judgements[query].items()}
            emit(Progress(task="Searching", done=done, total=len(judgements)))
    scores = ir_measures.calc_aggregate(_MEASURES, judgements, run)
    return {"queries": len(run)} | {str(measure): round(float(scores[measure]), 4) for measure in _MEASURES}


def _stored_id(document: str, engine: Engine) -> str:
    """Duplicates in a corpus become one paper, under one of their ids."""
    with suppress(UnknownPaperError):
        return next(iter(engine.catalog.papers([engine.catalog.row_of(document)]).values())).id
    return document


def _file(folder: Path, name: str) -> Path:
    path = next((path for path in (folder / name, folder / f"{name}.gz") if path.is_file()), None)
    if not path:
        raise SourceError(f"{folder} has no {name}. Name a folder in BEIR layout.")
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
            queries[str(fields["_id"])] = fields["text"]
        except (ValueError, KeyError) as error:
            raise SourceError(f"{path}, line {number}: expected an object with _id and text.") from error
    return queries
