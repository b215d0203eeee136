// A small line chart. The served page's Plotly is ten times the size of this whole page.

import { h } from "../../dom.js";
import { number } from "../../words.js";

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** `points` are [x, y], from 0 up to `episodes` and `top`. */
export function curve(title, points, episodes, top, inWords) {
  const line = points.map(([x, y]) => `${x / episodes},${1 - y / top}`).join(" ");
  const frame = { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true };
  const ticks = (axis, labels) =>
    h(
      `div.${axis}`,
      labels.map((label) => h("small", label)),
    );
  return h(
    "figure.curve",
    h("figcaption", title),
    ticks(
      "y",
      [top, top / 2, 0].map((value) => inWords(value)),
    ),
    svg("svg", frame, svg("path", { d: "M0 0H1M0 .5H1M0 1H1" }), svg("polyline", { points: line })),
    ticks("x", ["0", `${number(episodes)} episodes`]),
  );
}
