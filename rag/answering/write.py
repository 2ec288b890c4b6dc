"""Has the LLM write one sentence from one paper's passages. Only a checked sentence comes back."""

import re
import time
from functools import cache

from rag.answer import Usage
from rag.answering.check import objection
from rag.errors import ModelError
from rag.events import Draft, emit
from rag.models.registry import Models
from rag.models.writer import Reply, Writer
from rag.requests import Ask
from rag.retrieval.passages import Passage, joined
from rag.settings import Settings, bundled
from rag.text.sentences import split_sentences
from rag.text.words import squash

_MOST_EVIDENCE_WORDS = 130
_FEWEST_WORDS = 4
_THINKING = re.compile(r"<(think\w*|reasoning)>.*?(?:</\1>|$)|^.*</(?:think\w*|reasoning)>", re.DOTALL | re.I)
_MARKER = re.compile(
    r"\s*(?:\[[^\]]*\]|【[^】]*】|\((?:(?:source|ref\w*|paper)\W*\d*|\d\d?)\))", re.IGNORECASE
)
_NOT_PROSE = re.compile(
    r"[<>`*_]\w|://|\]\(|[\x00-\x1f\x7f-\x9f]|\b(?:the|this) (?:given )?(?:text|passage)\b(?!-)", re.I
)


class Drafter:
    """Serves one question. Ollama is not touched until a sentence is needed."""

    def __init__(self, request: Ask, settings: Settings, models: Models) -> None:
        self._request, self._settings, self._models = request, settings, models
        self._writer: Writer | None = None
        self.failure: str | None = None
        self.usage = Usage()
        self.connecting_seconds = 0.0

    @property
    def model(self) -> str | None:
        return self._writer.model if self._writer else None

    def write(self, question: str, passages: list[Passage]) -> str | None:
        """None where a quote must serve: there is no writer, or its sentence failed or merely copied."""
        evidence = joined(passages)
        if self._request.quotes_only or self.failure or len(evidence.split()) > _MOST_EVIDENCE_WORDS:
            return None
        reply = self._reply(messages(question, evidence))
        if not reply:
            return None
        sentence = first_sentence(reply)
        rejected = self._objection(sentence, evidence, passages) if sentence else "it is not a whole sentence"
        emit(Draft(text=sentence or reply.text.strip(), evidence=evidence, rejected=rejected))
        return None if rejected else sentence

    def _objection(self, sentence: str, evidence: str, passages: list[Passage]) -> str | None:
        if any(squash(sentence) in squash(passage.text) for passage in passages):
            return "it is a copy"
        if _NOT_PROSE.search(sentence):
            return "it is not plain prose"
        return objection(sentence, evidence, self._models)

    def _reply(self, conversation: list[dict[str, str]]) -> Reply | None:
        try:
            if self._writer is None:
                started = time.perf_counter()
                self._writer = Writer(self._settings, self._request.model)
                self.connecting_seconds = time.perf_counter() - started
            reply = self._writer.reply(conversation)
        except ModelError as error:
            if self._request.strict:
                raise
            self.failure = f"Quotes only, since no sentence could be written. {error}"
            return None
        self.usage.prompt_tokens += reply.prompt_tokens
        self.usage.output_tokens += reply.output_tokens
        return reply


def first_sentence(reply: Reply) -> str | None:
    text = _MARKER.sub("", _THINKING.sub("", reply.text)).strip().removeprefix("Answer:").strip()
    sentences = split_sentences(" ".join(text.split()))
    # At the length limit even a final full stop may be a decimal point.
    whole = sentences[:-1] if reply.is_cut_off else sentences
    if not whole or len(whole[0].split()) < _FEWEST_WORDS:
        return None
    sentence = re.sub(r"^We\b", "The authors", re.sub(r"^Our\b", "Their", whole[0]))
    return sentence if sentence[-1] in '.!?"”' else f"{sentence}."


def messages(question: str, evidence: str) -> list[dict[str, str]]:
    """Everything before the last message is constant, so Ollama reads it once and caches it."""
    *prefix, last = _prompt()
    return [*prefix, last | {"content": last["content"].format(text=evidence, question=question)}]


@cache
def _prompt() -> list[dict[str, str]]:
    parts = re.split(
        r"^\[(system|user|assistant)\]\n", bundled("prompts/write.txt").read_text("utf-8"), flags=re.M
    )
    return [
        {"role": role, "content": text.strip()} for role, text in zip(parts[1::2], parts[2::2], strict=True)
    ]
