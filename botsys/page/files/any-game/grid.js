// A board of marks. A square that stands for an action can be tapped.

import { h } from "../dom.js";

/** The colour of the marks that games give their sides. Any other mark is a plain tile. */
const SIDES = { x: 1, X: 1, b: 1, 1: 1, o: 2, O: 2, w: 2, 2: 2, "-1": 2 };

export class Grid {
  #squares;

  /** What differs from the grid `before` is marked as new. */
  constructor({ name, marks }, before, isNamed) {
    this.marks = marks;
    // Numbers beyond the sides' own are amounts, and a 1 among them is nobody's.
    const hasSides = marks.flat().every((mark) => !mark || mark in SIDES);
    const square = (mark, row, column) => {
      const place = `Row ${row + 1}, column ${column + 1}`;
      const piece = mark && h(`span.piece.side-${hasSides ? SIDES[mark] : 0}`, mark);
      const ariaLabel = mark ? `${place}: ${mark}` : place;
      const element = h("button.square", { type: "button", disabled: true, ariaLabel }, piece);
      element.classList.toggle("new", Boolean(before) && before.marks[row]?.[column] !== mark);
      return element;
    };
    this.#squares = marks.map((marks, row) => marks.map((mark, n) => square(mark, row, n)));
    const style = `--rows: ${marks.length}; --columns: ${marks[0].length}`;
    const grid = h("div.grid", { style, role: "group", ariaLabel: name }, this.#squares);
    this.element = h("figure", isNamed && h("figcaption", name), grid);
  }

  offer(taps, act) {
    for (const square of this.#squares.flat()) square.disabled = true;
    for (const { square, action } of taps) {
      const [row, column] = square;
      Object.assign(this.#squares[row][column], { disabled: false, onclick: () => act(action) });
    }
  }
}
