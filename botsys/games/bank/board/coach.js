// What ~bot would call in this seat, and why.

import { h } from "../../dom.js";
import { capital, percent } from "../../words.js";

export const advice = { label: "Coach", route: "coach", draw: explanation };

function explanation({ call, probabilities, situation, reasons }) {
  const chance = probabilities[call];
  const largest = Math.max(...reasons.map(({ weight }) => Math.abs(weight)));
  const reason = ({ about, weight }) => {
    const side = weight > 0 ? "bank" : "roll";
    const bar = h("span.pull", { style: `--size: ${Math.abs(weight) / largest}` });
    return h(`li.${side}`, h("span", capital(about)), bar, h("span", `says ${side}`));
  };
  const often = chance < 0.995 ? `, ${percent(chance)} of the time` : "";
  return [
    h("h2", "~bot would ", h(`span.${call}`, call), often),
    h("p.muted", `The position: ${situation}.`),
    reasons.length > 0 && h("ul.reasons", reasons.map(reason)),
  ];
}
