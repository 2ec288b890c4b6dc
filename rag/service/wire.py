"""How a client finds the service, and how the two talk: JSON over a socket that only their user can open."""

import json
import tempfile
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from rag.settings import Settings, code_version


class Contact(BaseModel):
    """Kept in the library folder while a service runs. Every release must be able to read it."""

    pid: int
    address: str
    key: str
    fingerprint: str
    foreground: bool


def contact_file(home: Path) -> Path:
    return home / "service.json"


def read_contact(home: Path) -> Contact | None:
    try:
        return Contact.model_validate_json(contact_file(home).read_bytes())
    except (OSError, ValueError):
        return None


def write_contact(home: Path, contact: Contact) -> None:
    with tempfile.NamedTemporaryFile("w", dir=home, delete=False) as private:  # Readable by its owner alone.
        private.write(contact.model_dump_json())
    Path(private.name).replace(contact_file(home))


def fingerprint(settings: Settings) -> str:
    """A service can serve a client only if they agree on this. The model comes with each request."""
    return f"{code_version()} {settings.model_dump_json(exclude={'model', 'token', 'service'})}"


def send(connection: Connection, **message: Any) -> None:
    connection.send_bytes(json.dumps(message).encode())


def receive(connection: Connection) -> dict[str, Any]:
    message: dict[str, Any] = json.loads(connection.recv_bytes())
    return message
