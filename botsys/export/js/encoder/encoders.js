// From a view to its features, and from moves to their names and rows, as in encoder/views.py,
// encoder/choices.py and encoder/pointers.py. A viewer has a `seat` and the table's `players`.

import { asJson, child, formOf, remembered, toldApart, turned, words } from "./data.js";
import { NOBODY, readerOf, rowOf } from "./readers.js";

export function viewEncoder({ reader: spec, seats, sizes }) {
  const reader = readerOf(spec);
  return (view, viewer) => {
    const row = rowOf(reader, view, viewer);
    for (let seat = 0; seat < seats; seat++) row.push(+(seat === viewer.seat));
    for (const size of sizes) row.push(+(size === viewer.players));
    return row;
  };
}

/** What kind of move it is: its `type`, or else its first string. */
function tagOf(move) {
  const isRecord = formOf(move) === "record";
  const keys = isRecord ? ["type", ...Object.keys(move).sort()] : [];
  const fields = isRecord ? keys.map((key) => move[key]) : [move].flat();
  return fields.find((each) => typeof each === "string");
}

function pointerOf({ tag, indexes, path, reader: spec }) {
  const reader = readerOf(spec);
  return {
    numbersIn(move) {
      const numbers = indexes.map((key) => (key === null ? move : child(move, key)));
      return tagOf(move) === tag[0] && numbers.every(Number.isInteger) ? numbers : null;
    },
    listIn: (view, viewer) =>
      path.reduce((own, key) => (key === "*" ? turned(own, viewer)[0] : child(own, key)), view),
    row: (list, numbers, viewer) => rowOf(reader, numbers?.reduce(child, list), viewer),
  };
}

/** The menu of some moves. Without a view, it has only their names. */
export function moveEncoder({ reader: spec, pointers: pointerSpecs, known_by_row, sole_class }) {
  const [reader, pointers] = [readerOf(spec), pointerSpecs.map(pointerOf)];
  const names = new Map(known_by_row.map(([name, m]) => [rowOf(reader, m, NOBODY).join(), name]));
  const encodedOnce = remembered((json) => {
    const move = JSON.parse(json);
    const row = rowOf(reader, move, NOBODY);
    const name = (typeof move !== "string" && names.get(row.join())) || words(move);
    const typed = sole_class && formOf(move) === "record" ? { type: sole_class, ...move } : move;
    return { name, row, numbers: pointers.map((pointer) => pointer.numbersIn(typed)) };
  });
  return (moves, view, viewer) => {
    const encoded = moves.map((move) => encodedOnce(JSON.stringify(asJson(move))));
    const options = toldApart(encoded.map(({ name }) => name));
    if (!viewer) return { options };
    const lists = pointers.map((pointer) => pointer.listIn(view, viewer));
    const rows = encoded.map(({ row, numbers }) =>
      row.concat(...pointers.map((pointer, at) => pointer.row(lists[at], numbers[at], viewer))),
    );
    return { options, rows };
  };
}

/** For moves that no model reads. */
export const namesAlone = moveEncoder({ reader: [], pointers: [], known_by_row: [] });
