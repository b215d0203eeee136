// The rules card, from the game's own text, and the fields for its house rules.

import { checkbox, field, h } from "../dom.js";
import { spelling } from "../play/spelling.js";
import { heading } from "../words.js";

const BULLET = /^\s*[-*] /m;

/** The rules of a table or, with none, the usual ones. */
export function rules(table, game) {
  const block = (text) => {
    const [lead, ...items] = spelling(game, table)(text).split(BULLET);
    return [
      lead.trim() !== "" && h("p", lead),
      items.length > 0 &&
        h(
          "ul",
          items.map((each) => h("li", each)),
        ),
    ];
  };
  const house = Object.entries(table?.rules ?? {}).map(([name, is]) => `- ${heading(name)}: ${is}`);
  const blocks = [...game.rules_text.split(/\n\s*\n/), house.join("\n")].filter(Boolean);
  return blocks.length ? h("div.prose", blocks.map(block)) : null;
}

/** The server reads each as the type of its default, and says what it cannot. */
export const houseRules = {
  fields: (game) =>
    Object.entries(game.house_rules).map(([rule, usual]) => {
      const [name, label] = [`rule.${rule}`, heading(rule)];
      if (typeof usual === "boolean") return checkbox(label, { name, checked: usual });
      return field(label, h("input", { type: "text", name, defaultValue: usual }));
    }),

  read(fields, game) {
    const changed = Object.keys(game.house_rules).flatMap((rule) => {
      const { type, checked, value, defaultValue } = fields[`rule.${rule}`];
      if (type === "checkbox") return [[rule, checked]];
      return value === defaultValue ? [] : [[rule, value]];
    });
    return Object.fromEntries(changed);
  },
};
