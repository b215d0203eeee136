// Monte Carlo tree search with random rollouts, as in search/mcts.py. A node is a move, and its
// `proven` is every seat's reward, if best play from there is known.

import { argmax, bestRank } from "../numbers.js";
import { OVER } from "./lookahead.js";

const newNode = (offers = 0) => ({
  visits: 0,
  total: 0,
  offers,
  proven: null,
  children: new Map(),
});

/** An untried option if there is one, or else the one with the highest upper bound. */
function select(parent, seat, keys, reach, rng) {
  const children = keys.map((key) => parent.children.get(key));
  const untried = [...keys.keys()].filter((place) => !children[place]);
  if (untried.length) {
    const place = rng.choice(untried);
    parent.children.set(keys[place], newNode(keys.length));
    return place;
  }
  const bounds = children.map((child) => {
    const { visits, total, proven } = child;
    child.offers += 1;
    return proven?.[seat] ?? total / visits + reach * Math.sqrt(Math.log(child.offers) / visits);
  });
  return argmax(bounds);
}

/** The rewards of best play, if the mover has a sure win or every option is proven. */
function proof(parent, seat, options, forAWin) {
  const proven = [...parent.children.values()].map((child) => child.proven).filter(Boolean);
  const best = proven[argmax(proven.map((rewards) => rewards[seat]))];
  return proven.length === options || (forAWin && best[seat] === 1) ? best : null;
}

/** The best option, after this many simulations. */
export function mcts({ look, position, key, isLate }, simulations, { EXPLORATION }) {
  const [rng, root, forAWin] = [look.random(key), newNode(), look.goal === "win"];
  const keysAt = (world) => look.names(world).map((name) => `${world.seat} ${name}`);
  function finalRewards(world) {
    if (forAWin && !look.game.topScoreWins) return look.winShares(world);
    return look.teams[forAWin ? "winShares" : "pooled"](look.scores(world));
  }
  let [lowest, highest] = forAWin ? [0, 1] : [Infinity, -Infinity];

  for (let done = 0; done < simulations; done++) {
    const [world, path] = [look.determinize(position, rng), []];
    let [node, isCertain] = [root, look.isOpen];
    while (world.seat !== OVER && !node.proven) {
      if (path.length && !node.visits) {
        look.rollout(world, rng);
        isCertain = false;
        break;
      }
      const [parent, seat, keys] = [node, world.seat, keysAt(world)];
      const place = select(parent, seat, keys, EXPLORATION * Math.max(highest - lowest, 0), rng);
      node = parent.children.get(keys[place]);
      path.push([parent, seat, node, keys.length]);
      if (look.advance(world, place, rng.getrandbits(60))) isCertain = false;
    }
    const rewards = node.proven ?? finalRewards(world);
    [lowest, highest] = [Math.min(lowest, ...rewards), Math.max(highest, ...rewards)];
    if (isCertain) node.proven = rewards;
    for (const [parent, seat, own, count] of path.reverse()) {
      own.visits += 1;
      own.total += rewards[seat];
      if (own.proven) parent.proven = proof(parent, seat, count, forAWin);
    }
    if (root.proven || isLate()) break;
  }

  const ranks = keysAt(position).map((name) => {
    const { proven, visits, total } = root.children.get(name) ?? newNode();
    if (proven && (root.proven || (forAWin && !proven[position.seat]))) {
      return [proven[position.seat] - !root.proven, visits, 0];
    }
    return [root.proven ? -Infinity : 0, visits, total];
  });
  return { option: bestRank(ranks), isSureWin: forAWin && root.proven?.[position.seat] === 1 };
}
