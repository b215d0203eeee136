// Best-first minimax, as in search/minimax.py. A node's values are its mover's.

import { bestRank, largest } from "../numbers.js";
import { rate, scaleOf } from "./critic.js";
import { OVER } from "./lookahead.js";

/** Down to an option that is not yet expanded, or nothing if all its neighbours are taken. */
function bestLine(root, reach) {
  const line = [];
  for (let node = root; node;) {
    const bonus = reach * Math.sqrt(Math.log(node.total));
    let [best, top] = [-1, -Infinity];
    for (let place = 0; place < node.values.length; place++) {
      const value = node.values[place] + bonus / Math.sqrt(node.visits[place]);
      if (value > top && !node.isClosed[place]) [best, top] = [place, value];
    }
    if (best < 0) return null;
    line.push([node, best]);
    node.visits[best] += 1;
    node.total += 1;
    if (!node.children[best]) node.isClosed[best] = true;
    node = node.children[best];
  }
  return line;
}

/** The best option, after valuing about `budget` positions. */
export function minimax({ look, position, key, isLate }, critic, budget, settings) {
  const { EXPLORATION, LINES_AT_ONCE, PROVEN, DELAY } = settings;
  const [forAWin, reach] = [critic.valuation.goal === "win", EXPLORATION * scaleOf(critic)];

  function expand(parent) {
    const positions = parent.menu.options.map((_, option) => look.child(parent, option, key));
    const isClosed = positions.map(({ seat }) => seat === OVER);
    const values = positions.map((each, at) => {
      const value = rate(look, critic, each, parent.seat);
      return forAWin && isClosed[at] ? PROVEN * Math.sign(value) : value;
    });
    budget -= positions.length;
    const visits = values.map(() => 1);
    return { seat: parent.seat, positions, values, isClosed, visits, children: [], total: 1 };
  }

  const isSolved = (node) => node.isClosed.every(Boolean) || (forAWin && largest(node.values) > 1);

  const root = expand(position);
  while (budget > 0 && root.values.length > 1 && !isSolved(root) && !isLate()) {
    const lines = Array.from({ length: LINES_AT_ONCE }, () => bestLine(root, reach)).filter(
      Boolean,
    );
    for (const [node, place] of lines.map((line) => line.at(-1))) node.isClosed[place] = false;
    for (const line of lines) {
      const [leaf, last] = line.at(-1);
      let child = expand(leaf.positions[last]);
      for (const [node, place] of line.reverse()) {
        const best = largest(child.values) * (forAWin ? DELAY : 1);
        node.values[place] = child.seat === node.seat ? best : -best;
        [node.children[place], node.isClosed[place]] = [child, isSolved(child)];
        child = node;
      }
    }
  }
  const option = bestRank(root.values.map((value, at) => [value, root.visits[at], at]));
  return { option, isSureWin: forAWin && root.values[option] > 1 };
}
