"""The cache of compiled code, in new processes, on a copy of the package."""

import shutil
import sys

import pytest

from support import ROOT, finish, start

_CALLER = """
from mustwin._core.compiled import compiled
from mustwin.callee import offset

@compiled
def shifted(number):
    return number + offset()
"""
_CALLEE = "from mustwin._core.compiled import inlined\n\n@inlined\ndef offset():\n    return {}\n"
_SCRIPT = "from mustwin.caller import shifted as f; print(f(1), len(f.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    package = tmp_path / "mustwin"
    shutil.copytree(ROOT / "solver/mustwin/_core", package / "_core")
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(_CALLER)
    (package / "callee.py").write_text(_CALLEE.format(10))
    return package


def value_and_hits(package, **environment):
    result = finish(start(sys.executable, "-c", _SCRIPT, cwd=package.parent, env=environment))
    assert result.err == ""
    return result.out.split()


def test_the_cache_is_used_until_a_callee_in_another_file_changes(package):
    assert [value_and_hits(package) for _ in range(2)] == [["11", "0"], ["11", "1"]]
    (package / "callee.py").write_text(_CALLEE.format(200))
    assert value_and_hits(package) == ["201", "0"]


@pytest.mark.parametrize("kind", ["nbc", "nbi"])
def test_a_damaged_cache_is_replaced(package, kind):
    value_and_hits(package)
    for path in package.rglob(f"*.{kind}"):
        path.write_bytes(path.read_bytes()[:100])
    assert [value_and_hits(package) for _ in range(2)] == [["11", "0"], ["11", "1"]]


def test_code_runs_where_no_cache_folder_can_be_made(package):
    obstacle = package / "__pycache__"
    obstacle.touch()
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(obstacle))
    assert [value_and_hits(package, **homes) for _ in range(2)] == [["11", "0"]] * 2
