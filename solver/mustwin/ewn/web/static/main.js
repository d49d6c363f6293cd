// Shows the view that the URL names. A view's `open` returns what closes it.

import * as analyse from "./analyse.js";
import { showFailure } from "./api.js";
import { button, fill, h } from "./dom.js";
import * as operate from "./operate.js";
import * as play from "./play.js";
import * as watch from "./watch.js";
import { language, switchLanguage, t } from "./words.js";

const VIEWS = { play, analyse, operate, watch };
let close = () => {};

function route() {
  const [wanted, query] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "play";
  const link = (view) => h("a", { href: `#${view}`, "aria-current": view === name && "page" }, t(view));
  document.documentElement.lang = language;
  fill(
    document.querySelector("header"),
    h("h1", {}, "mustwin", h("small", {}, t("title"))),
    h("nav", {}, Object.keys(VIEWS).map(link)),
    button("language", t("otherLanguage"), () => (switchLanguage(), route())),
  );
  close();
  showFailure(null);
  close = VIEWS[name].open(document.querySelector("main"), new URLSearchParams(query));
}

addEventListener("hashchange", route);
addEventListener("unhandledrejection", (event) => (event.preventDefault(), showFailure(event.reason)));
route();
