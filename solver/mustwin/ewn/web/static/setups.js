// From the equilibrium mix, or the best reply if the opponent's set-up is known.
export async function drawnSetup(server, isFirst, against = null) {
  const { setups } = await server.get("setup", { side: isFirst ? "first" : "second", against });
  let left = Math.random();
  for (const { setup, weight } of setups) {
    left -= weight;
    if (left < 0) return setup;
  }
  return setups[0].setup;
}
