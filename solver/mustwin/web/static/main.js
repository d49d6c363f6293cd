// Shows the view that the URL names, of those in the game's views.js. A view's `open` returns what closes it.

import { showFailure } from "./api.js";
import { button, fill, h } from "./dom.js";
import { language, switchLanguage, t } from "./language.js";
import { VIEWS } from "./views.js";

let close = () => {};

function route() {
  const [wanted, query] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : Object.keys(VIEWS)[0];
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
