import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

DATA = Path(__file__).parent / "data"
PAPERS = DATA / "papers.jsonl"
PROGRAMS = Path(sys.executable).parent


def start(home, program, *arguments, **variables):
    environment = os.environ | {"RAG_HOME": str(home)} | {name: str(v) for name, v in variables.items()}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([PROGRAMS / program, *map(str, arguments)], env=environment, text=True, **pipes)


def finish(process, stdin=""):
    output, errors = process.communicate(stdin, timeout=600)
    assert "Traceback" not in errors, errors
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def run(home, program, *arguments, stdin="", **variables):
    return finish(start(home, program, *arguments, **variables), stdin)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


def numbered_papers(path, numbers):
    rows = [
        {"id": f"n{n}", "title": f"Survey of lake {n}", "abstract": f"We sampled lake {n} for its plankton."}
        for n in numbers
    ]
    return write_lines(path, rows)


def cited(answer):
    return [source.id for source in answer.sources]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class QuietHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body="", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode())


@contextmanager
def serving(handler, script):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.script = script
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def chroma_server(folder, port):
    command = [PROGRAMS / "chroma", "run", "--path", folder, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: is_listening(port))
            yield server
        finally:
            server.kill()
