import { t } from "./language.js";

const BUSY = 429;
const MOST_TRIES = 30;

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

// `isWanted` lets a request that has to wait give up.
async function request(url, options, isWanted = () => true) {
  for (let tries = 1; ; tries++) {
    const response = await fetch(`/api/${url}`, options).catch(() => {
      throw new Error(t("unreachable"));
    });
    const content = await response.json();
    if (response.ok) return content;
    if (response.status !== BUSY || tries === MOST_TRIES) throw new Error(content.error);
    await pause(400);
    if (!isWanted()) return null;
  }
}

export function get(path, query = {}, isWanted = undefined) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  return request(`${path}?${new URLSearchParams(given)}`, {}, isWanted);
}

export const post = (path, content) =>
  request(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(content),
  });

export const upload = (path, body) => request(path, { method: "POST", body });

export function showFailure(error) {
  const banner = document.getElementById("failure");
  banner.hidden = !error;
  banner.textContent = error?.message ?? "";
}
