"""A faulty file gives an error that names it, and `build` puts it right."""

import os
import random
import shutil

import h5py
import numpy as np
import pytest

from mustwin.ewn import DamagedTableError, open_tables
from mustwin.ewn.tables.build import retrograde
from mustwin.ewn.tables.storage import table_format
from support import ONE_V_TWO, damage_every_slab, ewn, flip_bit, table_path


def truncate(path):
    os.truncate(path, path.stat().st_size - 5000)


def empty(path):
    path.write_bytes(b"")


def extend(path):
    path.write_bytes(path.read_bytes() + b"more")


def edit_attribute(path):
    with h5py.File(path, "r+") as file:
        file.attrs.modify("error_bound", 0.0)


def foreign(path):
    with h5py.File(path, "w") as file:
        file["values"] = np.arange(10)


def not_hdf5(path):
    path.write_text("My notes")


def renamed(path):
    shutil.copy(table_path(path.parent, "2v1"), path)


@pytest.mark.parametrize(
    ("spoil", "cause", "is_kept"),
    [
        (truncate, "truncated", False),
        (empty, "damaged", False),
        (extend, "checksum", False),
        (edit_attribute, "checksum", False),
        (damage_every_slab, "checksum", False),
        (foreign, "not a file of the kind", True),
        (not_hdf5, "not a file of the kind", True),
        (renamed, "renamed", True),
    ],
)
def test_a_faulty_table_is_named_and_then_replaced(small_folder, spoil, cause, is_kept):
    path, options = table_path(small_folder, "1v2"), ("--tables", small_folder)
    expected = ewn("probe", ONE_V_TWO, *options)
    spoil(path)
    spoilt = path.read_bytes()
    for result in (ewn("probe", ONE_V_TWO, *options), ewn("verify", *options)):
        assert result.status == 1
        assert all(part in result.err for part in (str(path), cause, "ewn build"))

    assert ewn("build", "--stones", 4, "--json", *options).json["built"][0] == "1v2"
    assert ewn("probe", ONE_V_TWO, *options) == expected
    assert all(table["published"] for table in ewn("verify", "--json", *options).json["tables"])
    assert [file.read_bytes() for file in small_folder.glob("*aside*")] == [spoilt] * is_kept


@pytest.mark.skipif(os.name != "posix", reason="Windows does not let a mapped file be replaced")
def test_open_tables_recover_once_a_build_has_repaired_the_file(small_folder):
    expected, tables = open_tables(small_folder).value(ONE_V_TWO), open_tables(small_folder)
    damage_every_slab(table_path(small_folder, "1v2"))
    with pytest.raises(DamagedTableError):
        tables.value(ONE_V_TWO)
    assert ewn("build", "--stones", 3, "--tables", small_folder).status == 0
    assert tables.value(ONE_V_TWO) == expected


def test_a_newer_format_is_refused_and_left_alone(small_folder):
    path = table_path(small_folder, "1v2")
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 2
    content = path.read_bytes()
    for arguments in (("probe", ONE_V_TWO), ("info",), ("build", "--stones", 3)):
        result = ewn(*arguments, "--tables", small_folder)
        assert result.status == 1
        assert f"{path} has format version 2" in result.err
    assert path.read_bytes() == content


def test_a_flipped_bit_anywhere_is_noticed(small_folder):
    path, chance = table_path(small_folder, "1v1"), random.Random(1)
    sample = open_tables(small_folder).sample(20_000, seed=1, material="1v1")
    used = np.flatnonzero(np.frombuffer(path.read_bytes(), np.uint8)).tolist()
    for offset in chance.sample(used, 150) + chance.sample(range(path.stat().st_size), 50):
        bit = chance.randrange(8)
        flip_bit(path, offset, bit)
        with pytest.raises(DamagedTableError, match=path.name):
            open_tables(small_folder).values(*sample)
        flip_bit(path, offset, bit)


@pytest.mark.skipif(os.name != "posix", reason="Windows does not let a mapped file shrink")
def test_a_table_that_is_truncated_while_open_does_not_crash_a_new_slab(small_folder):
    tables = open_tables(small_folder)
    tables.value(ONE_V_TWO)
    empty(table_path(small_folder, "1v2"))
    with pytest.raises(DamagedTableError, match="truncated"):
        tables.value("1..../...../...../...../...ca r")


@pytest.fixture
def _faulty_kernel(monkeypatch):
    """Gets one level of 2v1 wrong by one unit."""
    solve = retrograde.SlabSolver.solve

    def solve_badly(self, layout, slab):
        content = solve(self, layout, slab)
        if (layout.spec.material, slab.level) == ("2v1", 3):
            content.view("<u2")[: slab.blocks * layout.block_entries] ^= 1
        return content

    monkeypatch.setattr(retrograde.SlabSolver, "solve", solve_badly)


@pytest.mark.usefixtures("_faulty_kernel")
def test_a_table_with_another_digest_than_the_published_one_is_not_kept(tmp_path):
    result = ewn("build", "--stones", 3, "--tables", tmp_path)
    assert (result.status, "published" in result.err) == (1, True)
    assert not list(tmp_path.glob("*2v1*"))


@pytest.mark.usefixtures("_faulty_kernel")
def test_verify_catches_a_kernel_mistake_behind_right_checksums(tmp_path, monkeypatch):
    options = ("--tables", tmp_path)
    with monkeypatch.context() as unpublished:
        unpublished.setattr(table_format, "_published", dict)
        assert ewn("build", "--stones", 3, *options).status == 0
        assert ewn("verify", *options).status == 0
        deep = ewn("verify", "--deep", "--samples", 1, "--seed", 1, *options)
    assert deep.status == 1
    assert "2v1-16bit.h5 is damaged: it holds" in deep.err
    assert "2v1-16bit.h5 is damaged: its content digest" in ewn("verify", *options).err
