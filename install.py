"""Sets up ask-papers in .venv, and answers a question if one is given. It needs only Python 3.11 or later.

python3 install.py ["QUESTION"] [--dev]
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
PIP = [str(PROGRAMS / "python"), "-m", "pip", "--disable-pip-version-check", "install", "--quiet"]
PINNED = ["--constraint", "constraints.txt"]
TORCH_FOR_CPU = "https://download.pytorch.org/whl/cpu"


def succeeds(*command: str, quietly: bool = False) -> bool:
    return subprocess.run(command, cwd=ROOT, capture_output=quietly).returncode == 0


def install_torch_for_cpu() -> None:
    """On Linux, pip's usual torch brings gigabytes of CUDA libraries, of no use without an NVIDIA GPU."""
    if platform.system() != "Linux" or (shutil.which("nvidia-smi") and succeeds("nvidia-smi", quietly=True)):
        return
    print("Installing the CPU build of torch (about 200 MB).", file=sys.stderr)
    only_torch = [*PINNED, "--no-deps", "--retries", "1", "torch"]
    if not succeeds(*PIP, *only_torch, "--index-url", TORCH_FOR_CPU, quietly=True):
        print("PyTorch's own index is out of reach; taking the build that pip finds.", file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", nargs="?")
    parser.add_argument("--dev", action="store_true", help="also the tools for tests and lint")
    options = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before anything checks the version.
        sys.exit(f"ask-papers needs Python 3.11 or later; this is {platform.python_version()}.")
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
    install_torch_for_cpu()
    print("Installing ask-papers and its libraries into .venv (a few minutes).", file=sys.stderr)
    if not succeeds(*PIP, *PINNED, "--editable", ".[dev]" if options.dev else "."):
        sys.exit("pip failed, for the reason above. Run this again to resume.")
    print(f"Installed. The commands `ask` and `rag` are in {PROGRAMS}.", file=sys.stderr)
    return subprocess.run([PROGRAMS / "ask", options.question]).returncode if options.question else 0


if __name__ == "__main__":
    sys.exit(main())
