// Plotly is megabytes, so it loads only when a view first draws a chart.

import { h } from "./dom.js";

export const COLORS = ["#1f9d6b", "#e0912f", "#4c8dde"];
let loading;

/** Plotly reads tags in labels. */
export const plain = (text) => h("p", text).innerHTML;

export async function draw(element, traces, { xaxis, yaxis, ...layout }) {
  await (loading ??= new Promise((onload, onerror) =>
    document.head.append(h("script", { src: "page/plotly.js", onload, onerror })),
  ));
  if (!element.isConnected) return;
  const axis = { gridcolor: "#8882", zeroline: false, automargin: true, fixedrange: true };
  const styled = {
    colorway: COLORS,
    paper_bgcolor: "#0000",
    plot_bgcolor: "#0000",
    font: { family: getComputedStyle(element).fontFamily, size: 11 },
    margin: { l: 0, r: 8, t: 8, b: 0 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    xaxis: { ...axis, ...xaxis },
    yaxis: { ...axis, ...yaxis },
    ...layout,
  };
  await Plotly.react(element, traces, styled, { responsive: true, displayModeBar: false });
}

/** Let go of the charts in `root`, which otherwise go on listening to the window. */
export function release(root) {
  for (const chart of root.querySelectorAll(".js-plotly-plot")) Plotly.purge(chart);
}
