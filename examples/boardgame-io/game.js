// Connect Four as a boardgame.io game. `cells` run along the rows from the bottom left, and each
// holds a player's ID or null.

const [COLUMNS, ROWS] = [7, 6];
const DIRECTIONS = [[0, 1], [1, 0], [1, 1], [1, -1]]; // prettier-ignore

const openColumns = (cells) =>
  [...Array(COLUMNS).keys()].filter((column) => cells[(ROWS - 1) * COLUMNS + column] === null);

/** The position after a disc is dropped into an open column. */
function dropped({ cells: before }, column, player) {
  const cells = [...before];
  let row = 0;
  while (cells[row * COLUMNS + column] !== null) row++;
  cells[row * COLUMNS + column] = player;
  const run = (up, across) => {
    const isOwn = (r, c) => c >= 0 && c < COLUMNS && cells[r * COLUMNS + c] === player;
    let length = 0;
    while (isOwn(row + (length + 1) * up, column + (length + 1) * across)) length++;
    return length;
  };
  if (DIRECTIONS.some(([up, across]) => run(up, across) + run(-up, -across) >= 3)) {
    return { cells, result: { winner: player } };
  }
  return { cells, result: cells.includes(null) ? null : { draw: true } };
}

export const ConnectFour = {
  name: "connect-four",
  setup: () => ({ cells: Array(COLUMNS * ROWS).fill(null), result: null }),
  turn: { minMoves: 1, maxMoves: 1 },
  disableUndo: true,
  moves: {
    drop: ({ G, playerID }, column) =>
      openColumns(G.cells).includes(column) ? dropped(G, column, playerID) : "INVALID_MOVE",
  },
  endIf: ({ G }) => G.result,
  ai: {
    enumerate: (G) => openColumns(G.cells).map((column) => ({ move: "drop", args: [column] })),
  },
};
