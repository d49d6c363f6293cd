// What the browser keeps. A key holds the version of its content, so no release misreads another's.

const VERSION = "v1";

// The browser may be full, or forbid storing. The page then works without.
function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

export class Store {
  #area;
  #name;
  #prefix;

  // `area` is "localStorage", or "sessionStorage" for what ends with the tab.
  constructor(area, name) {
    this.#area = attempt(() => window[area]);
    this.#name = name;
    this.#prefix = `${name}.${VERSION}.`;
  }

  get(key = "") {
    return attempt(() => JSON.parse(this.#area.getItem(this.#prefix + key)));
  }

  set(value, key = "") {
    attempt(() => this.#area.setItem(this.#prefix + key, JSON.stringify(value)));
  }

  remove(key = "") {
    attempt(() => this.#area.removeItem(this.#prefix + key));
  }

  // The text that the first release kept under the bare name.
  unversioned() {
    return attempt(() => this.#area.getItem(this.#name));
  }

  keys() {
    const own = Object.keys(this.#area ?? {}).filter((key) => key.startsWith(this.#prefix));
    return own.map((key) => key.slice(this.#prefix.length)).sort();
  }
}
