"""Cuts a paper into chunks that the embedder reads whole."""

import math
from collections.abc import Callable

from llama_index.core.node_parser import SentenceSplitter

from rag.paper import Paper, full_text
from rag.text.sentences import split_sentences

_SLACK_TOKENS = 40  # About a sentence: without it, even chunks would spill into one more.


def chunk_paper(paper: Paper, tokenize: Callable[[str], list[int]], window: int) -> list[str]:
    """Chunks of even length, since a short last one would match queries by chance."""
    text = full_text(paper)
    length = len(tokenize(text))
    if length <= window:
        return [text]
    splitter = SentenceSplitter(
        chunk_size=min(window, length // math.ceil(length / window) + _SLACK_TOKENS),
        chunk_overlap=0,
        tokenizer=tokenize,
        chunking_tokenizer_fn=lambda part: [f"{sentence} " for sentence in split_sentences(part)],
    )
    return splitter.split_text(text)
