import { get } from "./api.js";

// From the equilibrium mix, or the best reply if the opponent's set-up is known.
export async function drawnSetup(isFirst, against = null) {
  const { setups } = await get("setup", { side: isFirst ? "first" : "second", against });
  let left = Math.random();
  return (setups.find(({ weight }) => (left -= weight) < 0) ?? setups[0]).setup;
}
