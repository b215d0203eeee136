// The snapshots that can play, and what their files are called.

export const kept = ({ snapshots }) => snapshots.filter(({ origin }) => origin !== "run");

/** "bank-my-first", from the words of a game's name and a snapshot's. */
export const fileStem = (game, title) =>
  `${game} ${title}`
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu)
    .join("-");

/** The named bots and the snapshots that can play, as [spec, label] pairs. */
export const playable = (bots, listing) => [
  ...bots.map(({ name }) => [name.slice(1), name]),
  ...kept(listing).map(({ version, title }) => [`bot@${version}`, title]),
];
