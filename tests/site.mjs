// Answer test_site_rules.py's questions with the static page's own modules, which lie beside this.

import { readFileSync } from "node:fs";
import { observe } from "./js/request.js";
import { asked, isOver, newGame, stateFor, winShares } from "./js/rules.js";
import { happenings } from "./site/dealer.js";
import { epsilonAt, QTable } from "./site/qlearning.js";
import { wilson } from "./site/race.js";

const TASKS = {
  play({ players, rounds, rules, steps, buckets }) {
    const [game, table] = [newGame(players, rounds, rules), new QTable(buckets)];
    const told = steps.map(([bankers, luck]) => ({
      asked: asked(game),
      seen: asked(game).map((seat) => observe(stateFor(game, seat), rules)),
      regions: asked(game).map((seat) => table.stateOf(game, seat)),
      events: [...happenings(game, bankers, luck)],
      over: isOver(game),
    }));
    return { told, shares: winShares(game) };
  },
  learn({ buckets, values, steps, reward, settings }) {
    const table = new QTable(buckets, values);
    table.learn(steps, reward, settings);
    return table.values;
  },
  epsilon: ([settings, episode]) => epsilonAt(settings, episode),
  wilson: ([rate, games]) => wilson(rate, games),
};

console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(TASKS[process.argv[2]])));
