import os
import re
import signal

import pytest

from support import EWN, ROOT, ewn, finish, start


def without_times(report):
    return report | {"players": [(p["wins"], p["sources"]) for p in report["players"]]}


def test_a_seed_gives_the_same_match_on_any_number_of_jobs_and_one_notice():
    command = (*EWN, "match", "best:depth=2", "greedy", "--games", 41, "--seed", 1, "--json")
    results = [finish(start(*command, "--jobs", jobs)) for jobs in (1, 2)]
    assert without_times(results[0].json) == without_times(results[1].json)
    assert [result.err.count("Searching without tables") for result in results] == [1, 1]
    report = results[0].json
    assert (report["games"], report["forfeits"], report["score"]) == (41, 0, report["wins"] / 41)
    assert report["adjusted_margin"] < report["margin"]
    assert report["adjusted_score"] > 0.5 + report["adjusted_margin"]


def test_the_player_in_the_docs_plays(tmp_path):
    source = re.search(
        r"```python\n(class MyBot.*?)```", (ROOT / "docs/players.md").read_text("utf-8"), re.S
    )
    (tmp_path / "my bot.py").write_text(f"print('loading')\n{source[1]}")
    bot = f"python:class={tmp_path / 'my bot.py'}:MyBot"
    result = ewn("match", bot, "random", "--games", 6, "--jobs", 1, "--json")
    assert (result.status, result.json["games"], result.json["forfeits"]) == (0, 6, 0)


def test_a_forfeit_is_explained(tmp_path):
    (tmp_path / "bad.py").write_text(
        "class Bad:\n  def choose(self, *_):\n    return '1|up\\x1b'\n"
    )
    result = ewn(
        "match", "random", f"python:class={tmp_path / 'bad.py'}:Bad", "--games", 2, "--jobs", 1
    )
    assert result.err.count(":Bad forfeits. It played '1|up\\x1b' in") == 2
    assert "illegal move 2" in result.out


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (("nobody", "random"), 2),
        (("best", "random", "--require-tables"), 1),
        (("random", "random", "--move-seconds", 0), 2),
    ],
)
def test_a_match_that_cannot_start_says_why(arguments, status):
    result = ewn("match", *arguments)
    assert (result.status, result.out, len(result.err.splitlines())) == (status, "", 1)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_an_interrupted_match_still_reports():
    command = (
        *EWN,
        "match",
        "random",
        "random",
        "--games",
        10**7,
        "--no-luck",
        "--jobs",
        2,
        "--json",
    )
    process = start(*command, start_new_session=True)
    assert "Playing" in process.stderr.readline()
    os.killpg(process.pid, signal.SIGINT)  # As a terminal does.
    result = finish(process)
    assert (result.status, "Traceback" in result.err) == (130, False)
    assert 0 < result.json["games"] < 10**7
