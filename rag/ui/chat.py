"""The chat tab. Each browser tab has a conversation of its own."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from pathlib import Path
from typing import Any

import gradio as gr

from rag.errors import RagError
from rag.requests import REMEMBERED_TURNS, Ask, GetOutline
from rag.service.desk import Desk
from rag.ui.views import Exchange, html

_KEPT_EXCHANGES = 30
_EXAMPLES = 5


class ChatTab:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._conversation = gr.State([])
        self._shown = gr.HTML(
            html("conversation", exchanges=[]),
            elem_id="conversation",
            js_on_load=Path(__file__).with_name("chat.js").read_text("utf-8"),
            padding=False,
        )
        with gr.Row(elem_id="examples"):
            self._examples = [gr.Button(size="sm", visible=False, min_width=0) for _ in range(_EXAMPLES)]
        with gr.Row(elem_id="asking", equal_height=True):
            question = gr.Textbox(
                label="Question",
                placeholder="Ask about your papers",
                container=False,
                autofocus=True,
                scale=9,
            )
            send = gr.Button("Send", variant="primary", min_width=70)
            stop = gr.Button("Stop", min_width=70)
            restart = gr.Button("New chat", min_width=125)
        with gr.Accordion("Filters and tables", open=False), gr.Row():
            options = [
                gr.Textbox(label="Since", placeholder="2025-03"),
                gr.Textbox(label="Until", placeholder="2025"),
                gr.Textbox(label="Author"),
                gr.Textbox(label="Table columns", placeholder="dataset, result"),
                gr.Checkbox(label="Whole lists"),
                gr.Checkbox(label="Quotes only"),
            ]
        runs = [
            gr.on(
                triggers,
                self._ask,
                [text, self._conversation, *options],
                [self._shown, question],
                show_progress="hidden",
            )
            for triggers, text in [([question.submit, send.click], question)]
            + [([example.click], example) for example in self._examples]
        ]
        stop.click(_stop, self._conversation, self._shown, cancels=runs, show_progress="hidden")
        restart.click(_restart, self._conversation, self._shown, cancels=runs, show_progress="hidden")
        self.suggest_on(*(run.then for run in runs))  # A first question takes in the seeds.

    def suggest_on(self, *triggers: Any) -> None:
        for trigger in triggers:
            trigger(self._suggest, None, self._examples, show_progress="hidden")

    async def _suggest(self) -> list[Any]:
        examples = (await self._desk.result(GetOutline(with_examples=True))).examples[:_EXAMPLES]
        shown = [gr.update(value=example, visible=True) for example in examples]
        return shown + [gr.update(visible=False)] * (_EXAMPLES - len(shown))

    async def _ask(self, question: str, exchanges: list[Exchange], *options: Any) -> AsyncIterator[Any]:
        fields = dict(zip(("since", "until", "author", "table", "all", "quotes_only"), options, strict=True))
        history = [earlier.answer for earlier in exchanges if earlier.answer][-REMEMBERED_TURNS:]
        try:
            request = Ask(question=question, history=history, **fields)
        except RagError as error:  # The question stays in its box, to be corrected.
            yield html("conversation", exchanges=exchanges, problem=str(error)), gr.skip()
            return
        exchange = Exchange(request.question)
        exchanges[:] = [*exchanges, exchange][-_KEPT_EXCHANGES:]
        yield html("conversation", exchanges=exchanges), ""
        try:
            async with aclosing(self._desk.stream(request)) as items:
                async for item in items:
                    exchange.take(item)
                    yield await asyncio.to_thread(html, "conversation", exchanges=exchanges), gr.skip()
        except RagError as error:
            exchange.error, exchange.status = str(error), ""
            yield html("conversation", exchanges=exchanges), gr.skip()


def _stop(exchanges: list[Exchange]) -> str:
    for exchange in exchanges:
        if exchange.status:
            exchange.status = ""
            exchange.notices.append("Stopped.")
    return html("conversation", exchanges=exchanges)


def _restart(exchanges: list[Exchange]) -> str:
    exchanges.clear()
    return html("conversation", exchanges=exchanges)
