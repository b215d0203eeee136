// Which call to make, the chance of winning after each, and why.

import { h } from "../../dom.js";
import { percent } from "../../words.js";

export const advice = {
  label: "Coach",
  route: "coach",
  about: "On your turn, the coach says whether to bank, and why.",
  draw({ call, headline, close, win_chances, reasons }) {
    const { roll, bank } = inPercents(win_chances);
    return [
      h("h2", h(`span.${call}`, headline), close && h("small", " (either is reasonable)")),
      h(
        "p.chances",
        ["You win about ", h("b.roll", roll), " of games if you roll, "],
        [h("b.bank", bank), " if you bank."],
      ),
      reasonsList(reasons),
    ];
  },
};

/** Long shots get a decimal, since a point matters there. */
function inPercents({ roll, bank }) {
  const isLongShot = Math.max(roll, bank) < 0.1 || Math.min(roll, bank) > 0.9;
  const shown = (chance) => percent(chance, isLongShot && !Number.isInteger(chance) ? 1 : 0);
  return { roll: shown(roll), bank: shown(bank) };
}

/** The first speaks for the call, and a later one may speak against it. */
export function reasonsList(reasons) {
  const item = ({ about, weight }) =>
    h(
      "li",
      weight === reasons[0].weight ? about : `But ${about[0].toLowerCase()}${about.slice(1)}`,
    );
  return h("ul.reasons", reasons.map(item));
}
