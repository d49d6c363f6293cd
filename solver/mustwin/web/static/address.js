// The address names a view and its state, as in #analyse?die=3. So Back, Forward, a reload and a
// shared link all go the same way: to the view's `open`.

import { queryOf } from "./api.js";

export function addressOf(view, state = {}) {
  const query = `${queryOf(state)}`.replaceAll("%2F", "/");
  return query ? `#${view}?${query}` : `#${view}`;
}

export function currentAddress() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)/s);
  return { view, state: Object.fromEntries(new URLSearchParams(query)) };
}

// A step that Back undoes.
export function go(view, state) {
  const address = addressOf(view, state);
  if (address !== location.hash) {
    history.pushState({ isWithinView: view === currentAddress().view }, "", address);
  }
  dispatchEvent(new HashChangeEvent("hashchange"));
}

// Makes the address say what the view already shows.
export function correctAddress(view, state) {
  history.replaceState(history.state, "", addressOf(view, state));
}

export const canGoBack = () => Boolean(history.state?.isWithinView);
