// The language in use, and the text of a word in it. The game brings words.js.

import { WORDS } from "./words.js";

export let language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  localStorage.setItem("language", language);
}

// Undefined for a name that is not listed.
export function t(name, ...values) {
  const words = Object.hasOwn(WORDS, name) ? WORDS[name][language === "zh" ? 1 : 0] : undefined;
  return typeof words === "string" ? words.replace(/\{(\d)\}/g, (_, place) => values[place]) : words;
}
