"""LlamaIndex as it comes, on our papers, embedder and model. Its answers are recorded in our format.

python -m evals.baselines stock|plain QUESTIONS > answers.jsonl
rag eval QUESTIONS --answers answers.jsonl --out DIR
"""

import json
import re
import sys
import time
import uuid
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import chromadb
from llama_index.core import Document, StorageContext, VectorStoreIndex
from llama_index.core import Settings as Defaults
from llama_index.core.query_engine import CitationQueryEngine
from llama_index.embeddings.huggingface import HuggingFaceEmbedding
from llama_index.llms.ollama import Ollama
from llama_index.vector_stores.chroma import ChromaVectorStore

from rag.answer import Answer, Citation, Claim, Source, Timings
from rag.engine import Engine
from rag.evaluation.questions import Question, read_questions
from rag.evaluation.run import seed_library
from rag.evaluation.shown import MARKER
from rag.models.hub import model_folder
from rag.models.ollama_models import ollama_name
from rag.models.writer import Writer
from rag.paper import Paper, full_text
from rag.requests import ListPapers
from rag.settings import Settings, load_settings
from rag.text.sentences import split_sentences

_HEADING = re.compile(r"^Source \d+:\s*", re.MULTILINE)  # Layout, which must not be judged as a claim.
_DECLINES = re.compile(
    r"\b(?:none of the (?:\w+ )?sources|no information"
    r"|not (?:explicitly |directly )?(?:mention(?:ed)?|provided?|specif(?:y|ied)|stated?|contain))\b",
    re.I,
)


class Baseline:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._embedder = HuggingFaceEmbedding(str(model_folder(settings.embedder, settings.cache)))
        self._papers: dict[str, Paper] = {}

    def index(self, papers: Sequence[Paper], folder: Path | None = None) -> None:
        client = chromadb.PersistentClient(folder) if folder else chromadb.EphemeralClient()
        store = ChromaVectorStore(client.create_collection(uuid.uuid4().hex))
        self._papers = {paper.id: paper for paper in papers}
        self._index = VectorStoreIndex.from_documents(
            [Document(id_=paper.id, text=full_text(paper)) for paper in papers],
            StorageContext.from_defaults(vector_store=store),
            embed_model=self._embedder,
        )

    def ask(self, system: str, question: Question) -> Answer:
        """Neither engine takes a history, so earlier questions go in front of the question."""
        engine, started = self._engine(system), time.perf_counter()
        response = engine.query(" ".join([*question.history, question.question]))
        timings = Timings(total=round(time.perf_counter() - started, 3))
        given = [self._papers[found.node.ref_doc_id] for found in response.source_nodes]
        return recorded(str(response).strip(), given).model_copy(update={"timings": timings})

    def _engine(self, system: str) -> Any:
        writer = Writer(self._settings)
        Defaults.embed_model, Defaults.llm = self._embedder, Ollama(
            ollama_name(writer.model), writer.address, temperature=0, context_window=4096,
            request_timeout=900, thinking=False, additional_kwargs={"num_predict": 200},
        )  # fmt: skip
        if system == "stock":
            return CitationQueryEngine.from_args(self._index)
        return self._index.as_query_engine(similarity_top_k=2)


def recorded(text: str, given: list[Paper]) -> Answer:
    """A sentence without a marker gets the benefit of the doubt: it cites every paper the model was given."""
    text = re.sub(r"\[?\bSource (\d+)\]?", r"[\1]", _HEADING.sub("", text))
    sentences = [sentence for line in text.splitlines() for sentence in split_sentences(line)]
    if not sentences or _DECLINES.search(sentences[0]):
        return Answer(status="not_found", text=text)
    sources: dict[str, Source] = {}
    claims = []
    for sentence in sentences:
        marks = [int(n) for marker in MARKER.findall(sentence) for n in re.findall(r"\d+", marker)]
        cited = [given[n - 1] for n in marks if 0 < n <= len(given)] or given
        for paper in cited:
            sources.setdefault(paper.id, Source(n=len(sources) + 1, **paper.model_dump()))
        citations = [Citation(source=n) for n in sorted({sources[paper.id].n for paper in cited})]
        if re.search(r"\w\w", bare := MARKER.sub("", sentence).strip(" :")):
            claims.append(Claim(text=bare, citations=citations))
    return Answer(status="answered", text=text, claims=claims, sources=list(sources.values()))


def answer_line(question: Question, answer: Answer) -> str:
    return json.dumps({"id": question.id} | answer.model_dump())


def main(system: str, questions: Path) -> None:
    settings = load_settings()
    baseline = Baseline(settings)
    with closing(Engine(seed_library(settings))) as engine:
        engine.seed_if_new()
        baseline.index(engine.run(ListPapers()).papers)
    for question in read_questions([questions]):
        print(answer_line(question, baseline.ask(system, question)), flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("stock", "plain"):
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
