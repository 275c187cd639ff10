"""The kernel cache never gives old or damaged code. Each test works on a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cardiokit

CALLEE = """
from cardiokit.core.jit import kernel

@kernel
def factor():
    return 2
"""
CALLER = """
from cardiokit.core.jit import kernel
from cardiokit.signal.callee import factor

@kernel
def scaled(x):
    return factor() * x
"""
SCRIPT = """
import sys
from cardiokit.core import progress
from cardiokit.signal.caller import scaled

with progress.shown_on(None, lambda notice: print("compiling")):
    print(*(scaled(eval(x)) for x in sys.argv[1:]))
"""


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "cardiokit"
    shutil.copytree(Path(cardiokit.__file__).parent / "core", copy / "core")
    (copy / "signal").mkdir()
    for name, text in {"__init__": "", "signal/callee": CALLEE, "signal/caller": CALLER}.items():
        (copy / f"{name}.py").write_text(text)
    return copy


def start(package, *arguments):
    environment = {**os.environ, "NUMBA_CACHE_DIR": "", "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", SCRIPT, *arguments]
    return subprocess.Popen(command, cwd=package.parent, env=environment, stdout=subprocess.PIPE)


def run(package, *arguments):
    return start(package, *arguments).communicate()[0].decode().split()


def cached(package, pattern):
    return sorted((package / "signal/__pycache__").glob(pattern))


def test_an_edit_to_a_callee_reaches_its_caller_and_old_files_go(package):
    assert run(package, "5") == ["compiling", "10"]
    assert run(package, "5") == ["10"]
    n_files = len(cached(package, "*.nb?"))
    (package / "signal/callee.py").write_text(CALLEE.replace("2", "3"))
    assert run(package, "5") == ["compiling", "15"]
    assert len(cached(package, "*.nb?")) == n_files


def test_processes_that_compile_other_signatures_at_once_share_no_file(package):
    for process in [start(package, argument) for argument in ("5", "2.5", "1j")]:
        process.communicate()
    assert len(cached(package, "caller*.nbi")) == len(cached(package, "caller*.nbc")) == 3
    assert run(package, "5", "2.5", "1j") == ["10", "5.0", "2j"]


@pytest.mark.parametrize(("pattern", "kept"), [("*.nbc", 0), ("*.nbc", 200), ("*.nbi", 0)])
def test_a_damaged_file_is_compiled_again(package, pattern, kept):
    run(package, "5")
    for path in cached(package, pattern):
        path.write_bytes(path.read_bytes()[:kept])
    assert run(package, "5") == ["compiling", "10"]
    assert run(package, "5") == ["10"]
