// From a request's state to what its seat sees, as request.py and view.py go there.

export const [POT, ROLL, SAFE_LEFT, ROUNDS_LEFT] = [0, 1, 2, 3];
export const [RIVALS_IN, LEAD, SEVEN_BONUS] = [5, 6, 11];

/** What is wrong with a state whose every field is within its bounds, if anything is. */
export function fault({ round, rounds, seat, players }) {
  if (round > rounds) return `\`round\` is ${round}, but \`rounds\` is ${rounds}`;
  if (!players[seat])
    return `\`seat\` is ${seat}, but \`players\` go from 0 to ${players.length - 1}`;
  if (players[seat].banked) {
    return `\`players.${seat}.banked\` is true, so this \`seat\` has nothing to decide`;
  }
}

export function observe({ round, rounds, roll, pot, seat, players }, rules) {
  const { safe_rolls, seven_bonus, calls } = rules;
  const mine = players[seat].score;
  let [best, worst, rivalsIn, above, main] = [0, Infinity, 0, 0, null];
  players.forEach((rival, place) => {
    if (place === seat) return;
    best = Math.max(best, rival.score);
    worst = Math.min(worst, rival.score);
    rivalsIn += !rival.banked;
    above += rival.score > (rival.banked ? mine + pot : mine);
    if (!main || (!rival.banked === !main.banked ? rival.score > main.score : main.banked)) {
      main = rival;
    }
  });
  let [lowestBank, highestPass] = [0, 0];
  for (const { banked_at, passed } of main.history ?? []) {
    if (banked_at) lowestBank = Math.min(lowestBank || banked_at, banked_at);
    highestPass = Math.max(highestPass, passed ?? 0);
  }
  return [
    pot,
    roll,
    Math.max(safe_rolls - roll, 0),
    rounds - round + 1,
    players.length,
    rivalsIn,
    mine - best,
    mine - main.score,
    above,
    lowestBank,
    highestPass,
    seven_bonus,
    Number(calls === "sealed"),
    safe_rolls,
    Number(players.length > 2 && best === worst),
  ];
}

/** An index into the game's topics. */
export const topic = (seen) => (seen[SAFE_LEFT] ? 0 : seen[RIVALS_IN] ? 1 : 2);

/** In the last round: banking a losing pot or, as the last one in, risking a winning one. */
export function isBlunder(seen, call) {
  const margin = seen[LEAD] + seen[POT];
  const throwsAway = call === "bank" ? margin < 0 : margin > 0 && seen[RIVALS_IN] === 0;
  return seen[ROUNDS_LEFT] === 1 && throwsAway;
}
