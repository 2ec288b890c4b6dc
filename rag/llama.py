"""A library as ordinary LlamaIndex objects."""

import asyncio
from typing import Any

from llama_index.core.base.base_query_engine import BaseQueryEngine
from llama_index.core.base.response.schema import Response
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode

from rag.paper import Paper, full_text
from rag.requests import Ask, Backend, Search


class PaperRetriever(BaseRetriever):
    """One node a paper."""

    def __init__(self, backend: Backend, options: dict[str, Any]) -> None:
        super().__init__()
        self._backend, self._options = backend, options

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        hits = self._backend.run(Search(query=query_bundle.query_str, **self._options)).papers
        return [NodeWithScore(node=_node(hit), score=hit.score) for hit in hits]


class CheckedQueryEngine(BaseQueryEngine):
    """The marker [n] in a response is `source_nodes[n - 1]`; `metadata` is the whole answer."""

    def __init__(self, backend: Backend, options: dict[str, Any]) -> None:
        super().__init__(callback_manager=None)
        self._backend, self._options = backend, options

    def _query(self, query_bundle: QueryBundle) -> Response:
        answer = self._backend.run(Ask(question=query_bundle.query_str, **self._options))
        nodes = [NodeWithScore(node=_node(source)) for source in answer.sources]
        return Response(answer.text, nodes, answer.model_dump())

    async def _aquery(self, query_bundle: QueryBundle) -> Response:
        return await asyncio.to_thread(self._query, query_bundle)

    def _get_prompt_modules(self) -> dict[str, Any]:
        return {}


def _node(paper: Paper) -> TextNode:
    metadata = paper.model_dump(include=set(Paper.model_fields) - {"abstract"})
    return TextNode(
        id_=paper.id, text=full_text(paper), metadata=metadata, excluded_embed_metadata_keys=list(metadata)
    )
