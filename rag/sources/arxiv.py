"""A client for arXiv's API that keeps to its terms: one connection, and a pause between requests."""

import time
from typing import Any, NamedTuple

import httpx
from filelock import FileLock

from rag.errors import SourceError, one_line
from rag.events import notify, pulse
from rag.settings import Settings
from rag.sources import feed
from rag.sources.record import Entry

PAGE = 200
MAX_RESULTS = 30_000
_TRIES = 5
_LONGEST_WAIT = 300


class Page(NamedTuple):
    entries: list[Entry]
    total: int


class _PassingError(Exception):
    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


class Arxiv:
    def __init__(self, settings: Settings) -> None:
        self._url, self._pause = settings.arxiv_url, settings.arxiv_pause
        settings.cache.mkdir(parents=True, exist_ok=True)
        self._last_request = settings.cache / "arxiv.last"  # Shared by every library and process.

    def newest(self, query: str, start: int) -> Page:
        order = {"sortBy": "submittedDate", "sortOrder": "descending"}
        return self._get({"search_query": query, "start": start, "max_results": PAGE} | order)

    def paper(self, arxiv_id: str) -> Entry:
        entries = [entry for entry in self._get({"id_list": arxiv_id}).entries if entry.title]
        if not entries:
            raise SourceError("arXiv has no paper with this id; check it")
        return entries[0]

    def _get(self, parameters: dict[str, Any]) -> Page:
        for attempt in range(1, _TRIES + 1):
            try:
                page = self._request(parameters)
                start = parameters.get("start", 0)
                # An empty page is often a glitch, and may claim that there are no results at all.
                if not page.entries and (
                    start < page.total or (attempt == 1 and not page.total) or (start and not page.total)
                ):
                    raise _PassingError("it sent an empty page")
                return page
            except _PassingError as error:
                if attempt == _TRIES or error.wait > _LONGEST_WAIT:
                    raise SourceError(
                        f"arXiv is not available ({error}); run the command again later to resume"
                    ) from error
                wait = max(error.wait, self._pause * 2 ** (attempt - 1))
                notify(f"Trying arXiv again in {wait:g} s: {error}.")
                _sleep(wait)
        raise AssertionError("unreachable")

    def _request(self, parameters: dict[str, Any]) -> Page:
        with FileLock(self._last_request.with_suffix(".lock")):
            last = self._last_request.stat().st_mtime if self._last_request.exists() else 0
            _sleep(min(self._pause, last + self._pause - time.time()))
            try:
                response = httpx.get(
                    self._url,
                    params=parameters,
                    timeout=60,
                    follow_redirects=True,
                    headers={"User-Agent": "ask-papers"},
                )
            except httpx.HTTPError as error:
                raise _PassingError(one_line(error)) from error
            finally:
                self._last_request.touch()
        if response.status_code == 429 or response.is_server_error:
            wait = response.headers.get("Retry-After", "")
            raise _PassingError(f"HTTP {response.status_code}", int(wait) if wait.isdecimal() else 0)
        parsed = feed.parse(response.text)
        if problem := next(filter(None, map(feed.error_in, parsed.entries)), None):
            raise SourceError(problem)
        if not response.is_success:
            raise SourceError(f"arXiv refused the request with HTTP {response.status_code}")
        total = parsed.feed.get("opensearch_totalresults", "")
        if parsed.bozo or not parsed.get("version"):
            raise _PassingError("its reply is cut short, or no feed")
        return Page(list(feed.entries(parsed)), int(total) if total.isdecimal() else len(parsed.entries))


def _sleep(seconds: float) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        pulse()
        time.sleep(min(left, 0.2))
