"""The library tab: search, browse, add and remove papers, and a chart of them by month."""

from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import gradio as gr

from rag.errors import RagError
from rag.events import Progress
from rag.paper import Paper, byline, display_title
from rag.requests import Add, GetOutline, ListPapers, Remove, Search
from rag.results import AddReport
from rag.service.desk import Desk
from rag.service.guard import MAX_UPLOAD
from rag.ui.views import html

_PAGE = 15
_CHART_MONTHS = 60


class LibraryTab:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        page, chosen = gr.State(0), gr.State("")
        with gr.Row(equal_height=True):
            query = gr.Textbox(label="Search", placeholder="Search the library", container=False, scale=5)
            upload = gr.UploadButton(
                f"Add files (up to {MAX_UPLOAD // 2**20} MB)", file_count="multiple", min_width=280
            )
        report, overview = gr.HTML(elem_id="report", padding=False), gr.HTML(padding=False)
        card = gr.HTML(elem_id="card", padding=False)
        remove = gr.Button("Remove this paper", variant="stop", size="sm", visible=False)
        table = gr.Dataframe(
            headers=["Title", "Authors and date", "Id"],
            datatype="str",
            column_widths=["55%", "30%", "15%"],
            interactive=False,
            wrap=True,
            max_height=1200,
            latex_delimiters=[],
            buttons=[],
            elem_id="papers",
        )
        with gr.Row():
            back, forth = gr.Button("Previous", size="sm"), gr.Button("Next", size="sm")
        self._listing = (self._list, [query, page], [table, overview, page])
        self.show_on(
            query.submit(lambda: 0, None, page).then,
            back.click(lambda at: max(at - 1, 0), page, page).then,
            forth.click(lambda at: at + 1, page, page).then,
            upload.upload(self._add, upload, report, show_progress="hidden").then,
            remove.click(self._remove, chosen, [card, remove]).then,
        )
        table.select(
            self._choose, None, [card, remove, chosen], show_progress="hidden", scroll_to_output=True
        )

    def show_on(self, *triggers: Any) -> None:
        for trigger in triggers:
            trigger(*self._listing, show_progress="hidden")

    async def _list(self, query: str, page: int) -> tuple[Any, str, int]:
        outline = await self._desk.result(GetOutline())
        page = min(page, max(outline.papers - 1, 0) // _PAGE)
        try:
            papers = await self._page(query, page)
        except RagError as error:
            return [], html("message", text=str(error), is_error=True), 0
        rows = [[display_title(paper), byline(paper), paper.id] for paper in papers]
        return rows, html("overview", papers=outline.papers, months=_months(outline.by_month)), page

    async def _page(self, query: str, page: int) -> list[Paper]:
        if not query.strip():
            return (await self._desk.result(ListPapers(offset=page * _PAGE, limit=_PAGE))).papers
        return list(
            (await self._desk.result(Search(query=query, k=(page + 1) * _PAGE))).papers[page * _PAGE :]
        )

    async def _choose(self, cell: gr.SelectData) -> tuple[str, Any, str]:
        try:
            paper = (await self._desk.result(ListPapers(ids=[str(cell.row_value[-1])]))).papers[0]
        except RagError as error:
            return html("message", text=str(error), is_error=True), gr.update(visible=False), ""
        return html("card", paper=paper), gr.update(visible=True), paper.id

    async def _remove(self, paper_id: str) -> tuple[str, Any]:
        try:
            await self._desk.result(Remove(ids=[paper_id]))
        except RagError as error:
            return html("message", text=str(error), is_error=True), gr.skip()
        return html("message", text=f"Removed {paper_id}."), gr.update(visible=False)

    async def _add(self, files: list[str] | None) -> AsyncIterator[str]:
        paths = [str(file) for file in files or []]
        yield html("progress", text="Reading…", step=None)
        try:
            async for item in self._desk.stream(Add(paths=paths, names={p: Path(p).name for p in paths})):
                if isinstance(item, Progress):
                    yield html("progress", text=item.summary(), step=item)
                elif isinstance(item, AddReport):
                    yield html("added", report=item)
        except RagError as error:
            yield html("message", text=str(error), is_error=True)


def _months(counts: dict[str, int]) -> dict[str, int]:
    """The latest months, with the empty ones between them, so that the chart's axis is even."""
    if not counts:
        return {}
    first, last = (12 * int(month[:4]) + int(month[5:]) - 1 for month in (min(counts), max(counts)))
    months = [f"{at // 12:04}-{at % 12 + 1:02}" for at in range(first, last + 1)][-_CHART_MONTHS:]
    return {month: counts.get(month, 0) for month in months}
