// What people call snapshots.

const ownTitle = ({ name, origin, generation }) =>
  name ?? (origin === "shipped" ? "Shipped" : `Generation ${generation}`);

/** Those that can play, each with a `title` that no other has. */
export function kept({ snapshots }) {
  const playable = snapshots.filter(({ origin }) => origin !== "run");
  return playable.map((snapshot, place) => {
    const title = ownTitle(snapshot);
    const namesakes = playable.slice(0, place).filter((other) => ownTitle(other) === title);
    return { ...snapshot, title: namesakes.length ? `${title} (${namesakes.length + 1})` : title };
  });
}

/** The named bots and the snapshots that can play, as [spec, label] pairs. */
export const playable = (bots, listing) => [
  ...bots.map(({ name }) => [name.slice(1), name]),
  ...kept(listing).map(({ version, title }) => [`bot@${version}`, title]),
];
