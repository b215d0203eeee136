// Which call to make, the chance of winning after each, and why.

import { h } from "../../dom.js";
import { percent } from "../../words.js";

const RARE = 0.01;

export const advice = {
  label: "Coach",
  route: "coach",
  about: "On your turn, the coach says whether to bank, and why.",
  draw({ call, headline, close, reasons, ...chances }) {
    return [
      h("h2", h(`span.${call}`, headline), close && h("small", " (either is reasonable)")),
      h("p.chances", chancesInWords(chances)),
      reasonsList(reasons),
    ];
  },
};

function chancesInWords(chances) {
  const { roll, bank } = inPercents(chances.win_chances);
  const [ifRolling, ifBanking] = [h("b.roll", roll), [h("b.bank", bank), " if you bank."]];
  const ties = tiesInWords(chances);
  return ties
    ? [ties, " With ties split, that is ", ifRolling, " if you roll, ", ifBanking]
    : ["You win about ", ifRolling, " of games if you roll, ", ifBanking];
}

/** Wins told from ties, unless ties are too rare to matter. */
export function tiesInWords({ outright_chances: wins, tie_chances: ties }) {
  if (Math.max(ties.roll, ties.bank) < RARE) return "";
  const after = (call) => `wins ${percent(wins[call])} and ties ${percent(ties[call])}`;
  return `Rolling ${after("roll")} of games; banking ${after("bank")}.`;
}

/** Long shots get a decimal, since a point matters there. */
export function inPercents({ roll, bank }) {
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
