// A board of marks, with its coordinates and whose pieces are whose. A tap on a square may move.

import { h } from "../dom.js";
import { namesOf } from "../play/story.js";

const COLOURS = ["red", "yellow", "blue", "purple", "white", "black"];

export class Grid {
  #squares;
  #taps = [];

  /** What differs from the grid `before` is marked as new. */
  constructor(board, table, me, { before, isNamed }) {
    const { name, marks, sides = {}, rows, columns, squares } = board;
    this.marks = marks;
    /** Where moves name only a column, pieces fall, and all of the column stands for the move. */
    this.falls = Boolean(columns && !rows);
    const colourOf = (mark) => (Object.hasOwn(sides, mark) ? COLOURS[sides[mark]] : undefined);
    const piece = (mark) => h(`span.piece.${colourOf(mark) ?? "plain"}`, mark);
    const square = (mark, row, column) => {
      const own = squares?.[row][column];
      const place =
        own || `Row ${rows?.[row] ?? row + 1}, column ${columns?.[column] ?? column + 1}`;
      const ariaLabel = mark ? `${place}: ${mark}` : place;
      const content = mark ? piece(mark) : own && h("small", own);
      const element = h("button.square", { type: "button", disabled: true, ariaLabel }, content);
      element.classList.toggle("new", Boolean(before) && before.marks[row]?.[column] !== mark);
      return element;
    };
    this.#squares = marks.map((marks, row) => marks.map((mark, n) => square(mark, row, n)));

    const side = (player, seat) => {
      const own = Object.keys(sides).filter((mark) => sides[mark] === seat);
      const words = `${seat === me ? "You are" : `${player} is`} ${COLOURS[seat] ?? own[0]}`;
      return own.length > 0 && h("span", piece(own[0]), words);
    };
    const axis = (kind, names) =>
      names &&
      h(
        `div.axis.${kind}`,
        { ariaHidden: "true" },
        names.map((each) => h("span", each)),
      );
    const grid = h("div.grid", { role: "group", ariaLabel: name }, this.#squares);
    const style = `--rows: ${marks.length}; --columns: ${marks[0].length}`;
    this.element = h(
      "figure",
      isNamed && h("figcaption", name),
      h("div.board", { style }, axis("down", rows), grid, axis("across", columns)),
      h("p.sides", namesOf(table).map(side)),
    );
  }

  offer(taps, act) {
    this.#taps = taps;
    for (const square of this.#squares.flat()) {
      square.disabled = true;
      square.classList.remove("target", "hinted");
    }
    for (const { square, action } of taps) {
      const [row, column] = square;
      const target = this.#squares[row][column];
      target.classList.add("target");
      for (const each of this.falls ? this.#squares.map((line) => line[column]) : [target]) {
        Object.assign(each, { disabled: false, onclick: () => act(action) });
      }
    }
  }

  /** Mark the square of this action, or with undefined none. */
  hint(hinted) {
    for (const { square, action } of this.#taps) {
      this.#squares[square[0]][square[1]].classList.toggle("hinted", action === hinted);
    }
  }
}
