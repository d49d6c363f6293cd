"""The cache of compiled code, in new processes, on a small package of its own."""

import sys

import pytest

from support import finish, start

_CALLER = """
from mustwin.core.jit import compiled
from game import callee
from game.callee import offset

@compiled
def shifted(pair):
    return pair.first + offset() + callee.BONUS
"""
_CALLEE = """
import typing, numpy
from mustwin.core.jit import inlined

Pair = typing.NamedTuple("Pair", [("first", int), ("second", int)])
BONUS, TABLE = 1000, numpy.array([100])

@inlined
def offset():
    return 10 + TABLE[0]
"""
_IMPORT = "from game.caller import shifted as f; from game.callee import Pair"
_CALL = "print(f(Pair(1, 2)), len(f.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    package = tmp_path / "game"
    package.mkdir()
    (package / "caller.py").write_text(_CALLER)
    (package / "callee.py").write_text(_CALLEE)
    return package


def value_and_hits(package, meanwhile="pass", **environment):
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(package.parent / "home"))
    script, environment = (
        f"{_IMPORT}; {meanwhile}; {_CALL}",
        homes | {"NUMBA_CACHE_DIR": ""} | environment,
    )
    result = finish(start(sys.executable, "-B", "-c", script, cwd=package.parent, env=environment))
    assert result.err == ""
    return tuple(map(int, result.out.split()))


@pytest.mark.parametrize(
    ("old", "new", "value"),
    [
        pytest.param("return 10", "return 20", 1121, id="a callee"),
        pytest.param("[100]", "[200]", 1211, id="an array that it reads"),
        pytest.param("1000", "2000", 2111, id="a constant reached through its module"),
        pytest.param('"first", int), ("second"', '"second", int), ("first"', 1112, id="a tuple"),
    ],
)
def test_a_change_in_another_file_is_compiled(package, old, new, value):
    assert value_and_hits(package) == (1111, 0)
    (package / "callee.py").write_text(_CALLEE.replace(old, new))
    assert value_and_hits(package) == (value, 0)


def test_an_edit_during_a_run_does_not_poison_the_cache(package):
    edit = f"open('game/callee.py', 'w').write({_CALLEE.replace('return 10', 'return 20')!r})"
    assert value_and_hits(package, edit) == (1111, 0)
    assert value_and_hits(package) == (1121, 0)


def test_a_damaged_cache_is_replaced_and_a_comment_keeps_it(package):
    value_and_hits(package)
    (path,) = package.rglob("*.jit")
    path.write_bytes(path.read_bytes()[:-1] + b"?")
    assert value_and_hits(package) == (1111, 0)
    (package / "callee.py").write_text(f"# A comment.\n{_CALLEE}")
    assert value_and_hits(package) == (1111, 1)


def test_a_package_that_cannot_be_written_uses_the_users_cache_or_none(package):
    obstacle = package / "__pycache__"
    obstacle.touch()
    assert [value_and_hits(package) for _ in range(2)] == [(1111, 0), (1111, 1)]
    assert value_and_hits(package, NUMBA_CACHE_DIR=str(obstacle)) == (1111, 0)


def test_every_compiled_function_of_the_package_has_one_fingerprint_in_all_processes():
    script = """
import hashlib, importlib, pkgutil, mustwin
from mustwin.core.numba_internals import _fingerprint
for found in pkgutil.walk_packages(mustwin.__path__, "mustwin."):
    for name, each in vars(importlib.import_module(found.name)).items():
        if hasattr(each, "py_func"):
            print(name, hashlib.sha256("".join(_fingerprint(each, set())).encode()).hexdigest())
"""
    runs = [start(sys.executable, "-c", script, env={"PYTHONHASHSEED": seed}) for seed in "12"]
    first, second = (finish(run).out.splitlines() for run in runs)
    assert len(first) > 40
    assert first == second
