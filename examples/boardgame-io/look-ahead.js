// All that the game must add to an exported bot: what a seat sees, and a look at each move.

import { dropped, openColumns } from "./game.js";

/** OpenSpiel's tensor, which the bot was trained on: each player's discs, the gaps, the seat. */
function featuresOf(cells, seat) {
  const plane = (holder) => cells.map((cell) => Number(cell === holder));
  return [...plane("0"), ...plane("1"), ...plane(null), seat];
}

/** The column whose result the module's `value` rates highest. */
export function bestColumn(value, G, player) {
  const [seat, columns] = [Number(player), openColumns(G.cells)];
  const worths = columns.map((column) => {
    const { cells, result } = dropped(G, column, player);
    if (!result) return value({ seat, features: featuresOf(cells, seat) });
    return value({
      seat,
      over: true,
      scores: ["0", "1"].map((id) => Number(id === result.winner)),
    });
  });
  return columns[worths.indexOf(Math.max(...worths))];
}
