"""The resident process: it holds Chroma and the warm models, and serves the commands of one library."""

import os
import secrets
import shutil
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener, answer_challenge, deliver_challenge
from typing import Any, NoReturn

from filelock import FileLock

from rag.engine import Engine
from rag.errors import BusyError, Cancelled, RagError, explain
from rag.events import Event, is_public, listening
from rag.library.lease import try_lock
from rag.requests import REQUESTS
from rag.service.desk import Desk
from rag.service.wire import Contact, contact_file, fingerprint, receive, send, write_contact
from rag.settings import Settings, load_settings

_GRACE_SECONDS = 3


class Resident:
    def __init__(self, settings: Settings, *, foreground: bool) -> None:
        self._settings, self._is_foreground = settings, foreground
        self._engine = Engine(settings, resident=True)
        self.desk = Desk(self._engine)
        self.leaving = threading.Event()
        self._only_one = FileLock(settings.home / "service.lock", thread_local=False)
        if not try_lock(self._only_one, 2 * _GRACE_SECONDS):
            raise BusyError("Another service has this library. End it with `rag stop`.")
        self._folder = tempfile.mkdtemp(prefix="rag-")  # Closed to other users.
        self._listener = Listener(None if os.name == "nt" else f"{self._folder}/socket", backlog=128)
        self._contact = Contact(
            pid=os.getpid(),
            address=str(self._listener.address),
            key=secrets.token_hex(32),
            fingerprint=fingerprint(settings),
            foreground=foreground,
        )
        write_contact(settings.home, self._contact)
        threading.Thread(target=self._accept, daemon=True).start()

    def wait_until_unwanted(self) -> None:
        while not self.leaving.wait(0.5) and contact_file(self._settings.home).exists():
            if not self._is_foreground and self.desk.idle_seconds() > self._settings.idle_seconds:
                return

    def exit(self) -> NoReturn:
        """Work in progress is cancelled; whatever it committed stays."""
        self.leaving.set()
        deadline = time.monotonic() + _GRACE_SECONDS
        while not self.desk.idle_seconds() and time.monotonic() < deadline:
            time.sleep(0.05)
        with suppress(Exception):
            contact_file(self._settings.home).unlink(missing_ok=True)
            shutil.rmtree(self._folder)
            if self.desk.idle_seconds():
                self._engine.close()
        os._exit(0)  # Threads inside native code would hold up an ordinary exit.

    def _accept(self) -> None:
        while True:
            with suppress(OSError):
                threading.Thread(target=self._attend, args=[self._listener.accept()], daemon=True).start()

    def _attend(self, connection: Connection) -> None:
        with connection, suppress(OSError, EOFError, AuthenticationError):
            deliver_challenge(connection, self._contact.key.encode())
            answer_challenge(connection, self._contact.key.encode())
            message = receive(connection)
            if "leave" in message:
                agrees = message["leave"] == "now" or (
                    self.desk.idle_seconds() > 0 and not self._is_foreground
                )
                send(connection, leaving=agrees)
                if agrees:
                    self.leaving.set()
                    time.sleep(4 * _GRACE_SECONDS)  # The client takes the end of the connection as our exit.
            elif not self.leaving.is_set():
                self._serve(connection, message)

    def _serve(self, connection: Connection, message: dict[str, Any]) -> None:
        def forward(event: Event) -> None:
            try:
                if self.leaving.is_set() or connection.poll():  # A client sends nothing more but its end.
                    raise Cancelled
                if is_public(event):
                    send(connection, event=event.model_dump())
            except OSError as error:
                raise Cancelled from error

        try:
            with listening(forward):
                result = self.desk.run(REQUESTS[message["request"]](**message["fields"]))
        except Cancelled:
            send(connection, error="RagError", message="The service was stopped. Run the command again.")
        except Exception as error:
            kind = type(error) if isinstance(error, RagError) else RagError
            send(connection, error=kind.__name__, message=explain(error), trace=traceback.format_exc())
        else:
            send(connection, result=result.model_dump())


if __name__ == "__main__":
    resident = Resident(load_settings(sys.argv[1]).model_copy(update={"model": None}), foreground=False)
    resident.wait_until_unwanted()
    resident.exit()
