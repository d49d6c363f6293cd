"""The two promises, against each release in tests/data/released: its interface and its files."""

import csv
import inspect
import json
import pickle
import shutil
from functools import reduce

import httpx
import numpy as np
import pytest
import typer.main

import mustwin.ewn
from gobang_support import gobang
from mustwin.ewn import Answer, Position, analyse, cli, open_tables
from mustwin.ewn.opening import builder
from mustwin.ewn.opening.book import read_book
from mustwin.ewn.search.evaluation import network
from mustwin.ewn.search.evaluation.race import race_table
from mustwin.ewn.search.root import sides_of
from mustwin.gobang import cli as gobang_cli
from support import ROOT, START, ewn
from web_support import Server

RELEASES = sorted((ROOT / "tests/data/released").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path, monkeypatch):
    folder = shutil.copytree(request.param, tmp_path / "release")
    monkeypatch.setenv("EWN_TABLES", str(folder / "tables"))
    return folder


@pytest.fixture
def interface(release):
    return json.loads((release / "interface.json").read_bytes())


def test_every_flag_is_still_taken(interface):
    programs = {"ewn": cli.program(), "gobang": gobang_cli.program()}
    for words, flags in interface["flags"].items():
        program, *names = words.split()
        group = typer.main.get_command(programs[program])
        command = reduce(lambda parent, name: parent.commands[name], names, group)
        taken = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        assert set(flags) <= taken, words


def test_every_python_name_still_takes_its_arguments_in_order(interface):
    for name, parameters in interface["python"].items():
        found = reduce(getattr, name.split("."), mustwin.ewn)
        if parameters:
            now = [each for each in inspect.signature(found).parameters if each != "self"]
            assert now[: len(parameters)] == parameters, name


def test_the_routes_the_contest_and_the_feed_are_still_served(release, interface):
    server = Server(release / "tables", release / "state")
    try:
        with httpx.Client(base_url=server.url, trust_env=False) as client:
            paths = client.get("/api/openapi.json").json()["paths"]
            contest, (run,) = client.get("/api/contest"), client.get("/api/watch").json()["runs"]
    finally:
        server.kill()
    routes = map(str.split, interface["routes"])
    assert [path for method, path in routes if method.lower() not in paths.get(path, ())] == []
    assert "125../6.3../4...f/...ed/..cba b" in contest.text
    assert (len(run["finished"]), sum(row["wins"] for row in run["standings"])) == (2, 2)


def test_tables_and_samples_give_the_same_values(release):
    sample = np.load(release / "sample.npz")
    values = open_tables().values(sample["boards"], sample["red_to_move"])
    assert values.tolist() == sample["values"].tolist()
    assert len(ewn("verify", "--deep", "--samples", 20, "--json").json["tables"]) == 4
    with (release / "sample.csv").open(newline="") as file:
        stored = [float(row["value"]) for row in csv.DictReader(file)]
    answers = ewn("probe", "--file", release / "sample.csv", "--json").objects
    assert [answer["value"] for answer in answers] == stored


def test_new_samples_and_standings_keep_their_columns(release, tmp_path):
    ewn("sample", 1, "--out", tmp_path / "sample.csv")
    ewn("tournament", "random", "greedy", "--games", 1, "--no-luck", "--records", tmp_path)
    for old in (release / "sample.csv", release / "records/standings.csv"):
        new = tmp_path / old.name
        assert new.read_bytes().splitlines()[0] == old.read_bytes().splitlines()[0]


def test_an_interrupted_build_goes_on(release):
    options = ("--board", 3, "--stones", 2, "--json", "--tables")
    resumed = ewn("build", *options, release / "interrupted").json
    assert 0 < resumed["entries"] < ewn("build", *options, release / "anew").json["entries"]


def test_a_users_book_opens(release):
    book = ewn("book", "info", "--json").json["book"]
    assert (book["file"], book["positions"]) == (str(release / "tables/ewn-5x5-book.h5"), 1306)


def test_a_users_book_answers_with_its_own_values_and_grows(release, monkeypatch):
    stored = read_book(release / "tables/ewn-5x5-book.h5")
    start = Position.parse("125../63.../4...d/...cf/..eba r")
    assert analyse(start, tables=open_tables(), depth=1) == stored.answer(start, None) is not None
    passes = []
    monkeypatch.setattr(builder, "_tell_of_pass", lambda *figures: passes.append(figures))
    builder.build(release / "tables", (None, None), 1, lambda: bool(passes), repair=False)
    grown = ewn("book", "info", "--json").json["book"]
    assert grown["positions"] > stored.positions
    assert grown["evaluator"].startswith(f"{stored.method.evaluator} and ")


def test_the_evaluators_weights_give_the_chances_that_they_gave(release):
    gave = {START: 0.5501, "...../.4.../.2fe./.1.../..a.. b": 0.8027}
    sides, chances = np.array([sides_of(Position.parse(text)) for text in gave]), np.empty(2)
    weights = network.network_of(np.load(release / "network.npz"))
    network.evaluate_all(weights, race_table(5), network.Scratch.zeros(1), sides, chances)
    assert chances == pytest.approx(list(gave.values()), abs=0.005)  # They are rounded to 8 bits.


def test_a_record_replays(release):
    assert (
        ewn("review", release / "records/game.txt", "--depth", 1, "--json").json["winner"] == "blue"
    )


def test_a_pickled_answer_loads(release):
    answer = pickle.loads((release / "answer.pickle").read_bytes())
    assert (type(answer), type(answer.position)) == (Answer, Position)
    assert answer == open_tables().probe(answer.position)


def test_a_tree_verifies_and_takes_a_record(release):
    tree = release / "h8-a1.h5"
    assert gobang("verify", tree, "--json").json["wins"] == ["h8 a1"]
    before = gobang("tree", tree, "--json").json["lines"]
    after = gobang("tree", tree, "--psq", release / "game.psq", "--json").json["lines"]
    assert before.items() < after.items()
