"""Shares one engine between many clients. Questions take turns; everything else goes straight through."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from rag.engine import Engine
from rag.errors import BusyError, Cancelled
from rag.events import Event, is_public, listening, notify, pulse
from rag.requests import Ask, Check, Request, Result

MAX_WAITING = 16


class Desk:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._changed = threading.Condition()
        self._line: deque[object] = deque()
        self._working, self._last_work = 0, time.monotonic()

    def run(self, request: Request[Result]) -> Result:
        with self._at_work(), self._turn() if isinstance(request, Ask | Check) else nullcontext():
            return self._engine.run(request)

    def idle_seconds(self) -> float:
        """Zero while anything is being done."""
        return 0 if self._working or self._engine.is_indexing else time.monotonic() - self._last_work

    async def stream(self, request: Request[Any]) -> AsyncGenerator[Any, None]:
        """The request's events, then its result. Leaving early cancels the work."""
        loop, queue, has_left = asyncio.get_running_loop(), asyncio.Queue[Any](), threading.Event()

        def listen(event: Event) -> None:
            if has_left.is_set():
                raise Cancelled
            if is_public(event):
                loop.call_soon_threadsafe(queue.put_nowait, event)

        def work() -> None:
            with suppress(Cancelled), listening(listen):
                try:
                    outcome = self.run(request)
                except Exception as error:
                    outcome = error
                loop.call_soon_threadsafe(queue.put_nowait, outcome)

        threading.Thread(target=work, daemon=True).start()
        try:
            item = None
            while not isinstance(item, request.returns):
                item = await queue.get()
                if isinstance(item, Exception):
                    raise item
                yield item
        finally:
            has_left.set()

    async def result(self, request: Request[Result]) -> Result:
        items: list[Result] = [item async for item in self.stream(request)]
        return items[-1]

    @contextmanager
    def _at_work(self) -> Iterator[None]:
        with self._changed:
            self._working += 1
        try:
            yield
        finally:
            with self._changed:
                self._working, self._last_work = self._working - 1, time.monotonic()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        ticket = object()
        with self._changed:
            if (ahead := len(self._line)) > MAX_WAITING:
                raise BusyError(
                    f"The service is busy: {MAX_WAITING} questions are waiting. Try again shortly."
                )
            self._line.append(ticket)
        try:
            if ahead:
                notify(f"Waiting for a turn; questions ahead: {ahead}.")
            while not self._is_first(ticket):
                pulse()
            yield
        finally:
            with self._changed:
                self._line.remove(ticket)
                self._changed.notify_all()

    def _is_first(self, ticket: object) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self._line[0] is ticket, timeout=0.2)
