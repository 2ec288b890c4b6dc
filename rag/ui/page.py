"""The page and its three tabs."""

import gradio as gr

from rag.errors import RagError
from rag.requests import Check
from rag.service.desk import Desk
from rag.ui.chat import ChatTab
from rag.ui.library import LibraryTab
from rag.ui.views import html

_MAX_QUEUED_EVENTS = 64


def build_page(desk: Desk) -> gr.Blocks:
    with gr.Blocks(title="ask-papers", analytics_enabled=False) as page:
        gr.HTML("<h1>ask-papers</h1><p>Every sentence is backed by a quote.</p>", elem_id="masthead")
        with gr.Tab("Ask") as asking:
            chat = ChatTab(desk)
        with gr.Tab("Library") as browsing:
            library = LibraryTab(desk)
        with gr.Tab("Check a claim"):
            _check_tab(desk)
        chat.suggest_on(page.load, asking.select)
        library.show_on(browsing.select)
    # The desk decides what takes turns, and refuses a question when too many wait.
    return page.queue(max_size=_MAX_QUEUED_EVENTS, default_concurrency_limit=None, api_open=False)


def _check_tab(desk: Desk) -> None:
    async def check(claim: str, paper: str) -> str:
        try:
            verdict = await desk.result(Check(claim=claim, paper=paper.strip() or None))
        except RagError as error:
            return html("message", text=str(error), is_error=True)
        return html("verdict", verdict=verdict)

    with gr.Row():
        claim = gr.Textbox(label="Claim", placeholder="A statement that the papers may support", scale=4)
        paper = gr.Textbox(label="Paper id (optional)", scale=1)
    button = gr.Button("Check", variant="primary")
    gr.on([button.click, claim.submit], check, [claim, paper], gr.HTML(elem_id="verdict", min_height=80))
