// The language in use, and the page's words and the server's messages in it.

import { FRAME_MESSAGES } from "./frame-messages.js";
import { FRAME_WORDS } from "./frame-words.js";
import { MESSAGES } from "./messages.js";
import { Store } from "./storage.js";
import { WORDS } from "./words.js";

const ALL_WORDS = { ...FRAME_WORDS, ...WORDS };
const PLACE = /\{(\d)\}/g;

// The most specific first.
const TEMPLATES = [...MESSAGES, ...FRAME_MESSAGES]
  .sort(([a], [b]) => b.replace(PLACE, "").length - a.replace(PLACE, "").length)
  .map(([sent, zh, en = sent]) => {
    const pattern = sent.replace(/[.*+?^$()|[\]\\]/g, "\\$&").replace(PLACE, "(?<at$1>.*?)");
    return { pattern: new RegExp(`^${pattern}$`, "s"), zh, en };
  });

const chosen = new Store("localStorage", "language");

export let language = chosen.get() ?? chosen.unversioned() ?? navigator.language.slice(0, 2);
if (language !== "zh") language = "en";

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  chosen.set(language);
}

// Undefined for a name that is not listed.
export function t(name, ...values) {
  const words = Object.hasOwn(ALL_WORDS, name) ? ALL_WORDS[name][+(language === "zh")] : undefined;
  return typeof words === "string" ? words.replace(PLACE, (_, place) => values[place]) : words;
}

// A message may hold others, as a line of a record holds a move and that a rule.
function byTemplate(message) {
  const template = TEMPLATES.find(({ pattern }) => pattern.test(message));
  if (!template) return null;
  const { groups } = message.match(template.pattern);
  return template[language].replace(PLACE, (_, place) => {
    const part = groups[`at${place}`];
    const isUsersText = /^('[^']*'|"[^"]*")$/.test(part);
    return isUsersText ? part : (byTemplate(part) ?? part);
  });
}

export const translated = (message) => byTemplate(message) ?? t("untranslated", message);
