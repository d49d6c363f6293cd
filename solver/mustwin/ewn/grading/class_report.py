"""A tournament's report as one HTML file, without scripts or links to anything outside it.

It is built as a tree of elements, so a name or a line of output can never become markup.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, tostring

from mustwin.arena.entries import Entry
from mustwin.arena.incidents import Incidents
from mustwin.arena.report import Report, tie_row, title_of
from mustwin.core.text import counted, printable
from mustwin.ewn.grading.text import loss_text, share_text

_STYLE = Path(__file__).with_name("class_report.css")
_MOST_NAMED_COLUMNS = 8
_MOST_FORFEITS_OPEN = 5

Content = Element | str


def class_report(
    report: Report, entries: Sequence[Entry], incidents: Incidents, settings: dict[str, Any]
) -> str:
    page = _Page(report, entries, incidents)
    title = f"EinStein würfelt nicht! {title_of(report)}"
    head = _element(
        "head",
        _element("meta", charset="utf-8"),
        _element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        _element("meta", name="generator", content="mustwin report, version 1"),
        _element("title", title),
        _element("style", _STYLE.read_text("utf-8")),
    )
    body = _element("body", _element("h1", title), *_preface(report, settings), *page.sections())
    html = tostring(_element("html", head, body, lang="en"), "unicode", method="html")
    return f"<!doctype html>\n{html}\n"


def _preface(report: Report, settings: dict[str, Any]) -> Iterator[Element]:
    facts = [
        counted(len(report["standings"]), "entrant"),
        f"{counted(report['games'], 'game')}, {settings['games']:,} for each pair",
        *(f"{s:g} s a {unit}" for unit in ("move", "game") if (s := settings[f"{unit}_seconds"])),
        f"{settings['setups']} set-ups",
        f"seed {report['seed']}",
        f"{datetime.now():%Y-%m-%d %H:%M}",
    ]
    yield _element("p", " · ".join(facts), class_="note")
    if not settings["is_whole"]:
        yield _element("p", "The run was cut short. These are its results so far.", class_="alert")


class _Page:
    def __init__(self, report: Report, entries: Sequence[Entry], incidents: Incidents) -> None:
        self._report, self._incidents = report, incidents
        self._entries = {entry.name: entry for entry in entries}
        self._anchors = {entry.name: f"entrant-{n}" for n, entry in enumerate(entries, 1)}
        self._rows = {row["name"]: row for row in report["standings"]}
        self._grades = {grade["name"]: grade for grade in report["grades"]}
        self._absent = {each["name"]: each["error"] for each in report["not_loaded"]}

    def sections(self) -> Iterator[Element]:
        yield _element("h2", "Standings", id="standings")
        yield self._standings()
        if self._grades:
            yield _element(
                "p",
                "Lost a move: the points of winning chance that a player gives away, in positions "
                "from played games whose values are exact. Intervals are 95%.",
                class_="note",
            )
        if self._absent:
            yield _element("h2", "Could not be loaded")
            rows = [(self._link(name), cause) for name, cause in self._absent.items()]
            yield _table(("Name", "Cause"), rows, "ll")
        if self._report["knockout"]:
            yield _element("h2", "Knockout")
            yield _table(("Round", "Tie", "Wins"), map(tie_row, self._report["knockout"]), "lll")
        if self._report["champion"] is not None:
            yield _element("p", "Champion: ", _element("strong", self._report["champion"]))
        yield _element("h2", "Cross table")
        yield _element("p", "The row's wins against the column.", class_="note")
        yield self._cross_table()
        yield _element("h2", "Entrants")
        for name in (*self._rows, *self._absent, *self._report["baselines"]):
            yield _element("section", *self._entrant(name), id=self._anchors[name])

    def _link(self, name: str) -> Element:
        return _element("a", name, href=f"#{self._anchors[name]}")

    def _standings(self) -> Element:
        heading = ["Rank", "Name", "Games", "Points", "Score", "Forfeits"]
        heading += ["Lost a move", "Best moves"] * bool(self._grades)
        rows: Iterable[Sequence[Content]] = (
            (
                str(row["rank"]),
                self._link(name),
                f"{row['games']:,}",
                f"{row['points']:,.10g}",
                "" if row["score"] is None else f"{row['score']:.1%}",
                f"{row['forfeits']:,}",
                *(_grade_cells(self._grades.get(name)) if self._grades else ()),
            )
            for name, row in self._rows.items()
        )
        return _table(heading, rows, "rlrrrrrr")

    def _cross_table(self) -> Element:
        cells: dict[tuple[str, str], Element] = defaultdict(lambda: _element("td"))
        for match in self._report["matches"]:
            for own, other in itertools.permutations(match["players"]):
                wins, games = own["wins"], match["games"]
                cells[own["name"], other["name"]] = _element(
                    "td",
                    str(wins),
                    title=f"{own['name']} against {other['name']}: {wins} of {games}",
                    class_=f"s{round(4 * wins / games)}",
                )
        opponents = self._report["baselines"] or list(self._rows)
        is_named = self._report["baselines"] or len(opponents) <= _MOST_NAMED_COLUMNS
        heading = (
            _element("th", name if is_named else str(rank), title=name, scope="col")
            for rank, name in enumerate(opponents, 1)
        )
        rows = (
            _element(
                "tr",
                _element("th", f"{row['rank']}. ", self._link(name), scope="row"),
                *(cells[name, other] for other in opponents),
            )
            for name, row in self._rows.items()
        )
        top = _element("thead", _element("tr", _element("th"), *heading))
        table = _element("table", top, _element("tbody", *rows), class_="cross")
        return _element("div", table, class_="scroll")

    def _entrant(self, name: str) -> Iterator[Element]:
        entry, row = self._entries[name], self._rows.get(name)
        place = f"{row['rank']}. " if row else "Baseline: " * entry.is_baseline
        yield _element("h3", f"{place}{name} ", _element("a", "↑", href="#standings"))
        yield _element("p", _element("code", entry.player))
        if name in self._absent:
            yield _element("p", f"It did not play. {self._absent[name]}", class_="alert")
        else:
            grade = self._grades.get(name)
            yield from _grade(grade) if grade else ()
            forfeits = [*self._incidents.forfeits[name], *(grade["forfeits"] if grade else ())]
            yield from _forfeits(forfeits)
        if output := self._incidents.output[name]:
            summary = f"Standard error: {counted(len(output.splitlines()), 'line')}"
            yield _element("details", _element("summary", summary), _element("pre", output))


def _grade_cells(grade: dict[str, Any] | None) -> tuple[str, str]:
    if grade is None:
        return "", ""
    mark = "" if grade.get("complete", True) else " (given up)"
    return loss_text(grade, "±") + mark, share_text(grade, "±")


def _grade(grade: dict[str, Any]) -> Iterator[Element]:
    parts = {"All": grade} | grade["by_stones"]
    rows = [(key, f"{each['positions']:,}", *_grade_cells(each)) for key, each in parts.items()]
    tables = [_table(("Stones", "Positions", "Lost a move", "Best moves"), rows, "rrrr")]
    worst = [
        (_position(each), each["move"], each["best_move"], f"{100 * each['loss']:.2f}")
        for each in grade["worst"][: len(rows)]
    ]
    if worst:
        tables.append(_table(("Worst decisions", "Played", "Best", "Lost"), worst, "lllr"))
    yield _element("div", *tables, class_="beside")


def _forfeits(forfeits: list[dict[str, Any]]) -> Iterator[Element]:
    if not forfeits:
        yield _element("p", "No forfeits.", class_="note")
        return
    rows = (
        (
            each.get("opponent", "(grading)"),
            each["reason"],
            f"It {each['detail']}.",
            _position(each),
        )
        for each in forfeits
    )
    in_games = sum("opponent" in each for each in forfeits)
    summary = f"{counted(in_games, 'forfeit')} in games"
    summary += f", {len(forfeits) - in_games:,} in grading" * (in_games < len(forfeits))
    table = _table(("Against", "Reason", "Cause", "Position"), rows, "llll")
    shown = {"open": ""} if len(forfeits) <= _MOST_FORFEITS_OPEN else {}
    yield _element("details", _element("summary", summary, class_="alert"), table, **shown)


def _position(case: dict[str, Any]) -> Content:
    if case["position"] is None:
        return "Before the first move"
    return _element("code", f"{case['position']} --die {case['die']}")


def _table(heading: Sequence[str], rows: Iterable[Sequence[Content]], alignments: str) -> Element:
    def line(tag: str, cells: Sequence[Content]) -> Element:
        sides = ({"class_": "r"} if side == "r" else {} for side in alignments)
        return _element("tr", *(_element(tag, c, **s) for c, s in zip(cells, sides, strict=False)))

    top, body = _element("thead", line("th", heading)), (line("td", row) for row in rows)
    return _element("div", _element("table", top, _element("tbody", *body)), class_="scroll")


def _element(tag: str, *content: Content, **attributes: str) -> Element:
    element = Element(tag, {key.rstrip("_"): printable(text) for key, text in attributes.items()})
    for each in content:
        if isinstance(each, Element):
            element.append(each)
        else:  # Text only ever comes before the elements.
            element.text = "\n".join(printable(line.expandtabs()) for line in each.split("\n"))
    return element
