// An exported bot plays Connect Four in boardgame.io, against that library's own MCTSBot.
//
//   npm install
//   botsys train --game game.js --models runs --seed 1
//   botsys export bot --format js --game game.js --models runs
//   node match.js [GAMES] [ITERATIONS]

import { createRequire } from "node:module";

import { botClass } from "./bot/boardgame.mjs";
import { ConnectFour } from "./game.js";

process.env.NODE_ENV = "production"; // Or else the library's checks slow its own bot down.
const require = createRequire(import.meta.url); // Node cannot `import` its folders.
const { MCTSBot, Step } = require("boardgame.io/ai");
const { Client } = require("boardgame.io/client");

const ExportedBot = botClass();
const [games = 50, iterations = 1000] = process.argv.slice(2).map(Number);
const tally = { won: 0, drawn: 0, lost: 0 };
const clocks = [ExportedBot, MCTSBot].map(() => ({ microseconds: 0, moves: 0 }));

for (let number = 0; number < games; number++) {
  const settings = { game: ConnectFour, ...ConnectFour.ai, iterations, seed: `game ${number}` };
  const bots = [new ExportedBot(settings), new MCTSBot(settings)];
  const client = Client({ game: ConnectFour, debug: false });
  const ownSeat = String(number % 2);
  while (!client.getState().ctx.gameover) {
    const mover = client.getState().ctx.currentPlayer === ownSeat ? 0 : 1;
    const start = process.cpuUsage();
    await Step(client, bots[mover]);
    const { user, system } = process.cpuUsage(start);
    clocks[mover].microseconds += user + system;
    clocks[mover].moves += 1;
  }
  const { draw, winner } = client.getState().ctx.gameover;
  tally[draw ? "drawn" : winner === ownSeat ? "won" : "lost"] += 1;
  process.stderr.write(`\rWon ${tally.won} of ${number + 1}`);
}

function wilson(rate) {
  const spread = 1.96 ** 2 / games;
  const half = Math.sqrt(spread * (rate * (1 - rate) + spread / 4));
  return [-half, half].map((reach) => (rate + spread / 2 + reach) / (1 + spread));
}

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const rate = tally.won / games;
const interval = wilson(rate).map(percent).join(" to ");
const [own, theirs] = clocks.map(({ microseconds, moves }) => microseconds / moves / 1000);
console.log(`\nWon ${tally.won}, drew ${tally.drawn} and lost ${tally.lost} of ${games} games.`);
console.log(`That is ${percent(rate)} won (${interval}), against ${iterations} iterations.`);
console.log(`A move took ${own.toFixed(1)} ms of CPU time, to MCTSBot's ${theirs.toFixed(0)}.`);
