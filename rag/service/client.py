"""The commands' side of the service: finds it, starts it, replaces it, or does without it."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, answer_challenge, deliver_challenge
from pathlib import Path
from typing import Any, Literal, cast

from pydantic import TypeAdapter

from rag import errors
from rag.events import Event, Notice, emit, notify
from rag.requests import Ask, Backend, GetStatus, ListPapers, Request, Result
from rag.service.wire import Contact, fingerprint, read_contact, receive, send
from rag.settings import Settings

_START_SECONDS = 60
_GREETING_SECONDS = 30
_TRIES = 3
_EVENT: TypeAdapter[Event] = TypeAdapter(Event)


class ServiceClient:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._fingerprint = settings, fingerprint(settings)
        self._local: Backend | None = None

    def run(self, request: Request[Result]) -> Result:
        if isinstance(request, Ask):
            request.model = request.model or self._settings.model
        for _ in range(_TRIES):
            connection = self._connect(request)
            if not connection:
                return self._in_process().run(request)
            with connection:
                if (result := self._exchange(connection, request)) is not None:
                    return cast(Result, request.returns.model_validate(result))
        raise self._crashed()

    def close(self) -> None:
        if self._local:
            self._local.close()

    def _in_process(self) -> Backend:
        if not self._local:
            from rag.engine import Engine

            self._local = Engine(self._settings)
        return self._local

    def _connect(self, request: Request[Any]) -> Connection | None:
        """None if this process must do the work: an outdated service that is busy is left to finish."""
        home = self._settings.home
        if not self._settings.service or self._local or isinstance(request, GetStatus):
            return None
        if connection := self._matching():
            return connection
        if isinstance(request, ListPapers):  # It needs no model, and so no service.
            return None
        from filelock import FileLock

        with suppress(OSError):  # Working in process names the cause, such as a read-only folder.
            home.mkdir(parents=True, exist_ok=True)
            with FileLock(home / "service.start"):
                return self._matching() or (self._start() if dismiss(home, "if idle") is not False else None)
        return None

    def _matching(self) -> Connection | None:
        contact = read_contact(self._settings.home)
        return _dial(contact) if contact and contact.fingerprint == self._fingerprint else None

    def _start(self) -> Connection | None:
        home = self._settings.home
        environment = os.environ | {"RAG_CACHE": str(self._settings.cache), "MALLOC_ARENA_MAX": "2"}
        with (home / "service.log").open("wb") as log:
            # With -P, a folder named rag in the user's working directory cannot take our place.
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "rag.service.resident", str(home)], env=environment,
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True,
            )  # fmt: skip
        deadline = time.monotonic() + _START_SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            if (contact := read_contact(home)) and (connection := _dial(contact)):
                return connection
            time.sleep(0.02)
        return None

    def _exchange(self, connection: Connection, request: Request[Any]) -> Any:
        """None if the service went away before it had shown any work, so that asking again is safe."""
        has_begun = False
        try:
            send(connection, request=type(request).__name__, fields=request.model_dump())
            while "event" in (message := receive(connection)):
                event = _EVENT.validate_python(message["event"])
                has_begun |= not isinstance(event, Notice)
                emit(event)
        except (EOFError, ConnectionResetError) as error:
            if has_begun:
                raise self._crashed() from error
            return None
        if "error" in message:
            failure = getattr(errors, message["error"], errors.RagError)(message["message"])
            failure.add_note(message.get("trace", ""))
            raise failure
        return message["result"]

    def _crashed(self) -> errors.RagError:
        log = self._settings.home / "service.log"
        return errors.RagError(
            f"The service ended in mid-work; nothing stored is lost. Try again, or see {log}."
        )


def running_service(home: Path) -> Contact | None:
    contact = read_contact(home)
    if contact and (connection := _dial(contact)):
        connection.close()
        return contact
    return None


def dismiss(home: Path, when: Literal["now", "if idle"]) -> bool | None:
    """Whether the service left, which is awaited; None if there was none."""
    contact = read_contact(home)
    if not contact or not (connection := _dial(contact)):
        return None
    with connection, suppress(EOFError, OSError):
        send(connection, leave=when)
        if not receive(connection)["leaving"]:
            return False
        connection.poll(_GREETING_SECONDS)
    return True


def take_over(home: Path) -> None:
    """Makes way for a service in the foreground."""
    if (contact := running_service(home)) and contact.foreground:
        raise errors.BusyError("`rag serve` is running on this library already. End it with `rag stop`.")
    if dismiss(home, "if idle") is False:
        notify("Waiting for the background service to finish its work.")
        while dismiss(home, "if idle") is False:
            time.sleep(0.5)


def _dial(contact: Contact) -> Connection | None:
    with suppress(OSError, EOFError, AuthenticationError):
        connection = Client(contact.address)
        if connection.poll(_GREETING_SECONDS):
            answer_challenge(connection, contact.key.encode())
            deliver_challenge(connection, contact.key.encode())
            return connection
    return None
