// Cubes that tumble to their faces.

import { h, isCalm } from "../dom.js";

const PIPS = [[5], [3, 7], [3, 5, 7], [1, 3, 7, 9], [1, 3, 5, 7, 9], [1, 3, 4, 6, 7, 9]];
/** The turn about x and y that brings each face to the front. Opposite faces make seven. */
const TURNS = [
  [0, 0],
  [0, -90],
  [-90, 0],
  [90, 0],
  [0, 90],
  [0, 180],
];

function cube() {
  const pip = (cell) => h("i", { style: `grid-area: ${Math.ceil(cell / 3)} / ${cell % 3 || 3}` });
  const faces = TURNS.map(([x, y], face) => {
    const style = `--turn: rotateX(${-x}deg) rotateY(${-y}deg)`;
    return [h("div.core", { style }), h("div.face", { style }, PIPS[face].map(pip))];
  });
  return h("div.cube", faces);
}

export class Dice {
  #cubes;

  constructor(faces) {
    this.#cubes = faces.map(cube);
    const dice = this.#cubes.map((each) => h("div.die", each));
    this.element = h("div.dice", { role: "img" }, dice);
    this.show(faces);
  }

  show(faces, milliseconds = 0) {
    this.element.ariaLabel = `Dice showing ${faces.join(" and ")}`;
    this.#cubes.forEach((each, n) => {
      const [x, y] = TURNS[faces[n] - 1];
      const side = n ? 1 : -1;
      const askew = side * (3 + 2 * faces.at(n - 1));
      const pose = (spin) =>
        `rotateZ(${askew + side * spin}deg) rotateX(15deg) ` +
        `rotateX(${x + 2 * spin}deg) rotateY(${y + side * spin}deg)`;
      each.style.transform = pose(0);
      if (!milliseconds || isCalm()) return;
      const timing = { duration: milliseconds * (n ? 1 : 0.85), easing: "ease-out" };
      each.animate({ transform: [pose(200 + 120 * Math.random()), pose(0)] }, timing);
      const bounces = [`${side * 30}px -36px`, `${side * 8}px 4px`, `${side * 3}px -9px`, "0 0"];
      each.parentNode.animate({ translate: bounces }, timing);
    });
  }
}
