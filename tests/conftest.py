"""Real Chroma, models and Ollama. Every library is a temporary one; only the model cache is shared."""

import os
import shutil
import signal
from contextlib import ExitStack, closing

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from rag.engine import Engine
from rag.models.ollama_server import running_server, stop_server
from rag.models.registry import Models
from rag.requests import Add
from rag.service.client import dismiss
from rag.settings import MEASURED_WRITER, load_settings
from tests.helpers import PAPERS

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    os.environ.setdefault("RAG_MODEL", MEASURED_WRITER)
    os.environ["RAG_HOME"] = str(tmp_path_factory.mktemp("default-home"))
    for name in ("RAG_CHROMA_URL", "RAG_SERVICE", "RAG_TOKEN"):
        os.environ.pop(name, None)
    # In a background job SIGINT is ignored, and our commands would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    was_running = running_server(load_settings())
    yield
    if not was_running:
        stop_server(load_settings().cache)


@pytest.fixture(scope="session")
def models():
    return Models(load_settings())


@pytest.fixture
def open_engine(models):
    with ExitStack() as engines:

        def open_at(home, **settings):
            engine = Engine(load_settings(home).model_copy(update=settings), models=models)
            return engines.enter_context(closing(engine))

        yield open_at


@pytest.fixture(scope="session")
def seeds(tmp_path_factory, models):
    with closing(Engine(load_settings(tmp_path_factory.mktemp("seeds")), models=models)) as engine:
        engine.seed_if_new()
        yield engine


@pytest.fixture(scope="session")
def small_library(tmp_path_factory, models):
    """The five made-up papers of data/papers.jsonl. Tests work on copies."""
    folder = tmp_path_factory.mktemp("small")
    with closing(Engine(load_settings(folder), models=models)) as engine:
        engine.run(Add(paths=[str(PAPERS)]))
    return folder


@pytest.fixture
def home(small_library, tmp_path):
    folder = shutil.copytree(small_library, tmp_path / "library").resolve()
    yield folder
    dismiss(folder, "now")


@pytest.fixture
def engine(open_engine, home):
    return open_engine(home)
