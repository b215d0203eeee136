// An engine in another language teaches botsys its game: play, post the episodes, retrain, repeat.
//
//   export BOTSYS_ADMIN_TOKEN=secret
//   botsys serve --game examples/skirmish.toml &
//   node examples/skirmish.mjs [URL] [GAMES] [LESSONS]
//
// Skirmish: you and a rival hold five cards of power 1 to 9. Each trick has a prize, which you may
// double. The rival leads a random card and you answer. The higher card takes the prize, a tie
// gives it to nobody, and the larger total wins.

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const [url = "http://127.0.0.1:8000", gameCount = 2000, lessons = 3] = process.argv.slice(2);
const declaration = fileURLToPath(new URL("skirmish.toml", import.meta.url));
const headers = {
  "Content-Type": "application/json",
  Authorization: `Bearer ${process.env.BOTSYS_ADMIN_TOKEN}`,
};

async function call(path, body) {
  const options = body && { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(url + path, options);
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response.json();
}

const die = (sides) => 1 + Math.floor(Math.random() * sides);
const deal = () => Array.from({ length: 5 }, () => die(9));
const strength = (hand) => hand.reduce((sum, power) => sum + power - 5, 0) / hand.length;

/** Ask the bot for one decision in every game at once, and remember each for its episode. */
async function decide(games, decisionIn) {
  const states = games.map((game) => ({
    features: [game.prize, strength(game.hand), game.hand.length],
    decision: decisionIn(game),
  }));
  const { decisions } = await call("/v1/bots/bot/decide-batch", { game: "skirmish", states });
  return decisions.map(({ action, picks }, i) => {
    games[i].moves.push({ state: states[i], action, picks });
    return action;
  });
}

async function play(count) {
  const games = Array.from({ length: count }, () => ({ hand: deal(), lead: 0, moves: [] }));
  for (let trick = 0; trick < 5; trick++) {
    for (const game of games) Object.assign(game, { prize: die(3), rival: die(9) });
    const doubles = await decide(games, () => ({ kind: "yes-no", text: "Double the prize?" }));
    games.forEach((game, i) => (game.prize *= doubles[i] ? 2 : 1));
    const cards = await decide(games, ({ hand, rival }) => ({
      kind: "candidate",
      name: "play",
      may_pass: false,
      candidates: hand.map((power) => ({
        label: `${power}`,
        features: [(power - 5) / 4, Math.sign(power - rival)],
      })),
    }));
    games.forEach((game, i) => {
      const [power] = game.hand.splice(cards[i], 1);
      game.lead += Math.sign(power - game.rival) * game.prize;
    });
  }
  return games.map(({ lead, moves }) => {
    const reward = (Math.sign(lead) + 1) / 2;
    return { id: randomUUID(), reward, moves: moves.map((move) => ({ ...move, reward })) };
  });
}

async function learnFrom(episodes) {
  for (let first = 0; first < episodes.length; first += 250) {
    await call("/v1/episodes", { game: "skirmish", episodes: episodes.slice(first, first + 250) });
  }
  const { stdout } = await promisify(execFile)("botsys", ["retrain", "--game", declaration]);
  const served = async () => (await call("/v1/bots?game=skirmish")).bots[0].model_version;
  while (!stdout.includes(await served())) await sleep(100);
}

for (let lesson = 0; lesson <= lessons; lesson++) {
  const episodes = await play(Number(gameCount));
  const share = episodes.reduce((sum, { reward }) => sum + reward, 0) / episodes.length;
  console.log(`After ${lesson} lessons the bot wins ${(100 * share).toFixed(1)}%`);
  if (lesson < lessons) await learnFrom(episodes);
}
