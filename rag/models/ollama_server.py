"""Finds an Ollama: the one that is named or running, else one on PATH, else one that we install."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
from filelock import FileLock

from rag.errors import ModelError, ServerError, one_line
from rag.events import notify, pulse
from rag.models.hub import size_text
from rag.settings import Settings

VERSION = "0.24.0"
_USUAL_ADDRESS = "http://127.0.0.1:11434"
_START_SECONDS = 60


def running_server(settings: Settings) -> str | None:
    """Starts nothing."""
    if settings.ollama_host:
        addresses = [_address(settings.ollama_host)]
    else:
        ours = _ours(settings.cache)
        addresses = [ours[1], _USUAL_ADDRESS] if ours else [_USUAL_ADDRESS]
    return next(filter(_answers, addresses), None)


def ensure_server(settings: Settings) -> str:
    if address := running_server(settings):
        return address
    if settings.ollama_host:
        raise ServerError(
            f"Ollama at {settings.ollama_host} does not answer. "
            "Start it, unset OLLAMA_HOST, or ask with --quotes-only."
        )
    try:
        settings.cache.mkdir(parents=True, exist_ok=True)
        with FileLock(settings.cache / "ollama.lock"):
            return running_server(settings) or _start(settings.cache)
    except OSError as error:
        raise ModelError(f"Cannot start Ollama: {one_line(error)}. Install it from ollama.com.") from error


def stop_server(cache: Path) -> bool:
    """Ends the Ollama that we started, and never another."""
    ours = _ours(cache)
    if ours:
        with suppress(psutil.NoSuchProcess):
            family = [ours[0], *ours[0].children(recursive=True)]
            ours[0].terminate()
            for straggler in psutil.wait_procs(family, timeout=5)[1]:
                straggler.kill()
        (cache / "ollama.json").unlink(missing_ok=True)
    return ours is not None


def is_loopback(address: str) -> bool:
    return urlsplit(address).hostname in ("127.0.0.1", "localhost", "::1", "0.0.0.0")


def _address(host: str) -> str:
    """As Ollama reads OLLAMA_HOST: without a scheme, the port is 11434."""
    if "://" in host:
        return host.rstrip("/")
    return f"http://{host}" if host.rpartition(":")[2].isdecimal() else f"http://{host}:11434"


def _answers(address: str) -> bool:
    try:
        return httpx.get(f"{address}/api/tags", timeout=5, trust_env=not is_loopback(address)).is_success
    except (httpx.HTTPError, httpx.InvalidURL, ValueError):
        return False


def _ours(cache: Path) -> tuple[psutil.Process, str] | None:
    try:
        state = json.loads((cache / "ollama.json").read_text())
        process = psutil.Process(state["pid"])
        # A process id is used again after a reboot.
        is_same = abs(process.create_time() - state["started"]) < 2
        return (process, state["address"]) if is_same and process.status() != psutil.STATUS_ZOMBIE else None
    except (OSError, ValueError, KeyError, psutil.Error):
        return None


def _start(cache: Path) -> str:
    stop_server(cache)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host = f"127.0.0.1:{probe.getsockname()[1]}"
    environment = os.environ | {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    program = shutil.which("ollama")
    if not program:
        program = install(cache)
        environment.setdefault("OLLAMA_MODELS", str(cache / "ollama-models"))
    with (cache / "ollama.log").open("wb") as log:
        process = subprocess.Popen(
            [program, "serve"], env=environment, cwd=cache, start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=log, stderr=log,
        )  # fmt: skip
    address, started = f"http://{host}", psutil.Process(process.pid).create_time()
    (cache / "ollama.json").write_text(
        json.dumps({"pid": process.pid, "started": started, "address": address})
    )
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if _answers(address):
            return address
        pulse()
        time.sleep(0.1)
    stop_server(cache)
    raise ModelError(f"Ollama did not start. Its log is {cache / 'ollama.log'}.")


def install(cache: Path) -> str:
    """The path of conda-forge's build, which is fetched on first use."""
    prefix = cache / f"ollama-{VERSION}"
    if not (prefix / "installed").exists():
        try:
            with ThreadPoolExecutor(1) as thread:  # In a notebook, this thread runs an event loop already.
                installing = _install_from_conda_forge(prefix, cache / "conda")
                thread.submit(copy_context().run, asyncio.run, installing).result()
        except Exception as error:  # rattler has an exception class for each step, and no common base.
            raise ModelError(
                f"Cannot install Ollama: {one_line(error)}. Install it from ollama.com."
            ) from error
        (prefix / "installed").touch()
    folders = os.pathsep.join(str(prefix / folder) for folder in ("bin", "Library/bin"))
    return shutil.which("ollama", path=folders) or str(prefix / "bin" / "ollama")


async def _install_from_conda_forge(prefix: Path, downloads: Path) -> None:
    import rattler

    machine = rattler.VirtualPackage.detect()
    build = "" if shutil.which("nvidia-smi") else " cpu*"
    packages = await rattler.solve(["conda-forge"], [f"ollama =={VERSION}{build}"], virtual_packages=machine)
    size = size_text(sum(package.size or 0 for package in packages))
    notify(f"Installing Ollama {VERSION} from conda-forge into {prefix} ({size}, once).")
    await rattler.install(packages, prefix, cache_dir=downloads, show_progress=False)
