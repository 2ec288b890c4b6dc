"""A resource that one process at a time may hold, kept open until another process asks for it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from rag.errors import BusyError
from rag.events import pulse

_POLL_SECONDS = 0.1
_PATIENCE_SECONDS = 300


@contextmanager
def waiting_for(lock: FileLock, while_waiting: Callable[[], None] = pulse) -> Iterator[None]:
    """Waits in a way that the caller can cancel."""
    while not try_lock(lock, _POLL_SECONDS):
        while_waiting()
    try:
        yield
    finally:
        lock.release()


def try_lock(lock: FileLock, seconds: float = 0) -> bool:
    try:
        lock.acquire(timeout=seconds)
    except Timeout:
        return False
    return True


class Lease:
    """A process that waits holds the queue lock, which the holder watches. A crash frees both locks."""

    def __init__(self, path: Path, on_release: Callable[[], None]) -> None:
        self._held = FileLock(path, thread_local=False)
        self._queue = FileLock(path.with_suffix(".queue"), thread_local=False)
        self._in_use = threading.RLock()
        self._on_release = on_release

    @contextmanager
    def use(self) -> Iterator[None]:
        with self._in_use:
            self._yield_if_wanted()
            if not self._held.is_locked:
                self._acquire()
            yield

    def release(self) -> None:
        with self._in_use:
            if self._held.is_locked:
                self._on_release()
                self._held.release()

    def _acquire(self) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS

        def keep_waiting() -> None:
            pulse()
            if time.monotonic() > deadline:
                raise BusyError("Another process holds this library's vectors and does not let go. End it.")

        with waiting_for(self._queue, keep_waiting):
            while not try_lock(self._held, _POLL_SECONDS):
                keep_waiting()
        threading.Thread(target=self._watch, daemon=True).start()

    def _yield_if_wanted(self) -> None:
        if self._held.is_locked:
            if try_lock(self._queue):
                self._queue.release()
            else:
                self.release()

    def _watch(self) -> None:
        while self._held.is_locked and Path(self._held.lock_file).parent.exists():
            with self._in_use:
                self._yield_if_wanted()
            time.sleep(_POLL_SECONDS)
