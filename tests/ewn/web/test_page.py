"""The page, in Chromium."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from support import EWN, START, TWO_V_THREE, ewn, finish, free_port, start

MARKUP = "<img src=x>"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        found = os.environ.get("CHROMIUM") or shutil.which("chromium")
        path = found or playwright.chromium.executable_path
        if not Path(path).exists():
            pytest.skip(
                "No browser. Install chromium, or run: scripts/run playwright install chromium"
            )
        launched = playwright.chromium.launch(executable_path=path)
        yield launched
        launched.close()


@pytest.fixture
def page(browser, server):
    """Also checks that no script fails, and that nothing is asked of another server."""
    context = browser.new_context(base_url=server.url, locale="en-GB")
    opened, faults = context.new_page(), []
    opened.on("pageerror", lambda error: faults.append(error))
    opened.on("request", lambda asked: asked.url.startswith(server.url) or faults.append(asked.url))
    opened.add_init_script(
        "let s = 7; Math.random = () => (s = (s * 16807) % 2147483647) / 2147483647"
    )
    yield opened
    context.close()
    assert faults == []


def centre(page, selector):
    """In one step, since the board may be drawn anew at any time."""
    page.wait_for_selector(selector, state="attached")
    script = "(s) => [...document.querySelectorAll(s)].at(-1).getBoundingClientRect().toJSON()"
    box = page.evaluate(script, selector)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, source, target):
    page.mouse.move(*centre(page, f"#place{source}"))
    page.mouse.down()
    page.mouse.move(*centre(page, f"#place{target}"), steps=3)
    page.mouse.up()


def move_to_a_dot(page):
    before = page.locator(".board").get_attribute("data-position")
    page.mouse.click(*centre(page, ".target"))
    expect(page.locator(".board")).not_to_have_attribute("data-position", before)


def expect_position(page, position):
    expect(page.locator(".board")).to_have_attribute("data-position", position)


def state_among(page, *states):
    found = page.wait_for_selector(", ".join(f"#status[data-state={state}]" for state in states))
    return found.get_attribute("data-state")


def test_a_whole_game_with_a_hint_an_undo_and_its_review(page):
    page.goto("/")
    drag(page, 0, 6)
    expect_position(page, "523../41.../6..../...../..... r")
    page.click("#start")
    page.click("#roll")
    rolled = page.locator(".board").get_attribute("data-position")
    page.click("#hint")
    expect(page.locator("#value")).to_contain_text("estimate")
    move_to_a_dot(page)
    page.click("#undo")
    page.reload()
    expect_position(page, rolled)
    endings = ("youWin", "youLose")
    while (state := state_among(page, "yourRoll", "chooseMove", *endings)) not in endings:
        page.click("#roll") if state == "yourRoll" else move_to_a_dot(page)
    expect(page.locator("#totals")).to_contain_text("Luck")
    assert page.locator("#graph .luck").count() >= 7
    page.click("#language")
    expect(page.locator("#totals")).to_contain_text("运气")


def test_a_position_is_edited_valued_and_kept_in_the_url(page):
    page.goto(f"/#analyse?{urlencode({'position': TWO_V_THREE})}")
    expect(page.locator("#value")).to_contain_text("exact · table")
    expect(page.locator("#grid tbody tr")).to_have_count(6)
    drag(page, 6, 5)
    drag(page, 12, -5)
    drag(page, -4, 1)
    page.reload()
    expect_position(page, ".4.../2..../....c/...a./...e. r")
    page.select_option("#heat", "4")
    expect(page.locator(".heat")).to_have_count(20)
    page.select_option("#heat", "0")
    page.fill("#position", START.upper())
    page.keyboard.press("Enter")
    expect(page.locator("#value")).to_contain_text("≈")
    expect(page.locator(".arrow.estimated")).to_have_count(6)
    page.fill("#position", MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator("#failure")).to_be_visible()
    expect_position(page, START)


def test_a_record_is_stepped_through_and_its_names_stay_text(page, tmp_path):
    setups = "R:A5-1;B5-2;C5-3;A4-4;B4-5;A3-6\nB:E1-1;D1-2;C1-3;E2-4;D2-5;E3-6"
    text = f"#[WTN][{MARKUP} R][乙队 B];\n{setups}\n1:5;(R5,C3)\n2:5;(B5,C3)\n"
    (tmp_path / "game.txt").write_bytes(text.encode("gb18030"))
    page.goto("/#analyse")
    page.set_input_files("#record", tmp_path / "game.txt")
    expect(page.locator("#game")).to_contain_text(MARKUP)
    page.click("#forward")
    page.keyboard.press("ArrowRight")
    expect_position(page, "123../4..../6.e.f/....d/..cba r")
    assert page.locator("img").count() == 0


def test_a_contest_game_is_typed_and_survives_a_restart(page, server, tmp_path):
    page.goto("/#operate")
    page.fill("#we", "甲队")
    page.fill("#they", MARKUP)
    page.select_option("#player", "best:depth=2")
    page.click("#begin")
    page.fill("#theirs", "123456")
    page.click("#book-setup")
    expect(page.locator("#ours")).not_to_be_empty()
    page.click("#begin-game")
    page.fill("#new-clock", "2:00")
    page.keyboard.press("Enter")
    page.keyboard.press("1")
    expect(page.locator("#our-move")).to_contain_text("R1")
    page.keyboard.type("uq4wuu5wu")
    expect(page.locator(".dice [aria-pressed=true]")).to_have_id("roll-5")
    page.click("#redo")
    expect(page.locator(".board")).to_have_attribute("data-position", re.compile(r"e\.f/.* r"))
    state_among(page, "enterOurRoll")
    position = page.locator(".board").get_attribute("data-position")
    server.restart()
    page.reload()
    expect_position(page, position)
    expect(page.locator("#clock")).to_contain_text("1:")
    for die in "123456" * 20:
        if page.locator("#begin-game").count():
            break
        is_theirs = state_among(page, "enterOurRoll", "enterTheirRoll") == "enterTheirRoll"
        position = page.locator(".board").get_attribute("data-position")
        page.keyboard.press(die)
        if is_theirs:
            page.locator("[id^=key-]").first.click()
        expect(page.locator(".board")).not_to_have_attribute("data-position", position)
    with page.expect_download() as download:
        page.click("a[download]")
    download.value.save_as(tmp_path / "game.txt")
    report = ewn("review", tmp_path / "game.txt", "--depth", 1, "--json").json
    assert (report["red"]["name"], report["blue"]["name"]) == ("甲队", MARKUP)
    expect(page.locator("#score")).to_contain_text(
        "1 : 0" if report["winner"] == "red" else "0 : 1"
    )


def test_a_tournament_is_watched(page, server, monkeypatch):
    page.goto("/#watch")
    monkeypatch.setenv("EWN_STATE", server.environment["EWN_STATE"])
    options = ("--games", 2, "--knockout", 2, "--no-luck", "--watch", "--delay", 0.001, "--json")
    report = ewn("tournament", "greedy", "random", "random", *options).json
    expect(page.locator("#finished tbody tr")).to_have_count(report["games"])
    best = report["standings"][0]
    expect(page.locator("#standings")).to_contain_text(f"{best['name']}4{best['points']:.0f}0")
    page.locator("#finished a").first.click()
    expect(page.locator("#ply")).to_contain_text("0 /")


def test_a_person_takes_a_seat_against_a_client(page, server):
    port, options = free_port(), ("--no-records", "--json")
    seat = ("--player", "human", "--games", 1, "--delay", 0, "--no-luck", "--port", port)
    host = start(*EWN, "serve", *seat, *options, env=server.environment)
    while "Listening" not in host.stderr.readline():
        assert host.poll() is None
    client = start(
        *EWN, "connect", f"127.0.0.1:{port}", "--id", MARKUP, "--player", "greedy", *options
    )
    page.goto("/#watch")
    expect(page.locator("#players")).to_contain_text(MARKUP)
    while page.wait_for_selector("#status, #finished").get_attribute("id") == "status":
        move_to_a_dot(page)
    report = finish(host).json
    assert (report["games"], report["forfeits"], finish(client).status) == (1, 0, 0)
    assert report["players"][1]["sources"].keys() == {"person"}
