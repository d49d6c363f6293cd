// What an operator fills in before a contest, and before each game.

import { button, field, form, h, note, row, select } from "./dom.js";
import { startOf } from "./notation.js";
import { drawnSetup } from "./setups.js";
import { t } from "./language.js";

const yesOrNo = (id, yes, no, chosen, onchange) => select(id, [[true, t(yes)], [false, t(no)]], chosen, onchange);
const submit = (id, label) => h("button", { id, class: "primary" }, label);

export function contestForm(players, earlier, send) {
  const name = (id, value) => h("input", { id, value, required: true, maxlength: 100 });
  const seconds = (id, value) => h("input", { id, value, type: "number", min: 0, step: "any", required: true });
  const [we, they] = [name("we", earlier?.we), name("they")];
  const [clock, typing] = [seconds("game-seconds", earlier?.game_seconds ?? 240), seconds("typing", earlier?.typing_seconds ?? 4)];
  const starter = yesOrNo("we-start", "we", "they", true);
  const player = select("player", players.map((spec) => [spec, spec]), earlier?.player ?? "best:seconds=8");
  const begin = () =>
    send("new", {
      we: we.value,
      they: they.value,
      we_start: starter.value === "true",
      player: player.value,
      game_seconds: +clock.value,
      typing_seconds: +typing.value,
    });
  return form(
    begin,
    h("h2", {}, t("newContest")),
    row(field(t("ourName"), we), field(t("theirName"), they)),
    row(field(t("startsOneFourFive"), starter), field(t("player"), player)),
    row(field(t("gameSeconds"), clock), field(t("typingSeconds"), typing)),
    row(submit("begin", t("begin"))),
  );
}

export function gameForm(contest, send, showPosition) {
  const setup = (id) => h("input", { id, required: true, inputmode: "numeric", autocomplete: "off", size: 8, oninput: preview });
  const [ours, theirs] = [setup("ours"), setup("theirs")];
  const colour = yesOrNo("we-are-red", "red", "blue", contest.game?.we_are_red ?? true, preview);
  const starter = yesOrNo("we-start", "we", "they", contest.we_start_next);
  const digits = (input) => input.value.normalize("NFKC").replace(/[^1-6]/g, "");
  function preview() {
    const [red, blue] = (colour.value === "true" ? [ours, theirs] : [theirs, ours]).map(digits);
    showPosition(startOf(red, blue, true));
  }
  async function takeFromBook() {
    ours.value = await drawnSetup(starter.value === "true", digits(theirs).length === 6 ? digits(theirs) : null);
    preview();
  }
  const begin = () =>
    send("game", {
      ours: ours.value.normalize("NFKC"),
      theirs: theirs.value.normalize("NFKC"),
      we_are_red: colour.value === "true",
      we_start: starter.value === "true",
    });
  return form(
    begin,
    h("h2", {}, t("gameNumber", contest.results.length + 1)),
    row(field(t("weAre"), colour), field(t("starts"), starter)),
    row(field(t("theirSetup"), theirs), field(t("ourSetup"), ours), button("book-setup", t("bookSetup"), takeFromBook)),
    note(t("setupHelp")),
    row(submit("begin-game", t("begin"))),
  );
}
