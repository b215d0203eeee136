// Serves a game's module as an engine, over the protocol of docs/engines.md.

import { isBoardgame, rulesOf } from "./boardgame.mjs";
import { Random } from "./random.mjs";
import { cloned, observed, seatsIn, stateAfter } from "./rules.mjs";

const PROTOCOL = 1;
const rng = new Random();

export async function serve(file, importModule, requireLibrary) {
  const write = process.stdout.write.bind(process.stdout);
  isolate();
  let calls;
  try {
    calls = callsOf(...rulesIn(await importModule(), requireLibrary));
  } catch (error) {
    calls = { hello: () => ({ error: placed(error, file) }) };
  }
  const answer = ([name, ...given]) => {
    try {
      return JSON.stringify(calls[name](...given)); // At once, as a later call may change a view.
    } catch (error) {
      return JSON.stringify({ error: placed(error, file) });
    }
  };
  let unended = "";
  process.stdin.setEncoding("utf8").on("end", () => process.exit());
  process.stdin.on("data", (text) => {
    const lines = text.split("\n");
    lines[0] = unended + lines[0];
    unended = lines.pop();
    for (const line of lines) write(`[${JSON.parse(line).map(answer)}]\n`);
  });
}

/** Rules may print, draw from `Math.random`, and show collections that JSON would leave empty. */
function isolate() {
  process.stdout.write = console.log = console.info = console.debug = () => true;
  Math.random = () => rng.random();
  const define = (prototype, value) =>
    Object.defineProperty(prototype, "toJSON", { value, writable: true });
  for (const prototype of [Set.prototype, Object.getPrototypeOf(Int8Array.prototype)]) {
    define(prototype, function () {
      return [...this];
    });
  }
  define(Map.prototype, function () {
    return Object.fromEntries(this);
  });
}

/** The error, at the innermost line of the author's own code. */
function placed(error, file) {
  const frames = String(error?.stack).matchAll(/^ +at (?:.* \()?(.+):(\d+):\d+\)?$/gm);
  const isOthers = /^node:|node_modules|<stdin>|adapters.engines.js|botsys-\w+.rules\.mjs/;
  const own = [...frames].find(([, path]) => !isOthers.test(path));
  return `${own ? `${own[1]}, line ${own[2]}` : file}: ${error}`;
}

/** The module's one game as plain rules, and the library that it was written for. */
function rulesIn(module, requireLibrary) {
  const isPlain = (game) => typeof game?.deal === "function";
  const isGame = (game) => isPlain(game) || isBoardgame(game);
  const names = isGame(module.default)
    ? ["default"]
    : Object.keys(module).filter((name) => isGame(module[name]));
  if (new Set(names.map((name) => module[name])).size !== 1) {
    throw new Error(
      "the module must export one game, or a default one: an object with `deal`, `decision`, " +
        `\`apply\` and \`score\`, or a boardgame.io game. It has ${names.join(" and ") || "none"}`,
    );
  }
  const game = module[names[0]];
  if (!isPlain(game)) {
    const library = requireLibrary();
    if (!library) throw new Error("the game needs its library; run `npm install boardgame.io`");
    return [rulesOf(game, library), "boardgame.io"];
  }
  const needed = ["decision", "apply", "score", ...(game.perfectInformation ? [] : ["observe"])];
  const missing = needed.filter((name) => typeof game[name] !== "function");
  if (missing.length) {
    const remedy = missing.includes("observe")
      ? "; or, if the state hides nothing, set `perfectInformation: true`"
      : "";
    throw new Error(`the game must define ${missing.join(", ")}${remedy}`);
  }
  return [game];
}

function callsOf(rules, library) {
  const slots = [];
  const { players: sizes = 2 } = rules;
  const [fewest, most] = Array.isArray(sizes) ? sizes : [sizes, sizes];

  /** Put a state in a slot, and describe it. */
  function keep(slot, state, players) {
    const asked = rules.decision(state) ?? null;
    if (asked !== null && !(Array.isArray(asked) && asked[1])) {
      throw new TypeError(
        "`decision` must return [seat, decision], or null at the end; " +
          `it returned ${JSON.stringify(asked)}`,
      );
    }
    slots[slot] = { state, players, asked, isCopy: false, luck: rng.place };
    const scores = [];
    try {
      for (let seat = 0; seat < players; seat++) scores.push(rules.score(state, seat));
    } catch (error) {
      if (!asked) throw error; // Before the end, `score` need not work.
    }
    const winners = asked ? undefined : rules.winners?.(state);
    return { seat: asked?.[0], decision: asked && asked[1], scores, winners, drew: rng.hasDrawn };
  }

  /** A copy is asked again, so that a move holds its own cards and not the original's. */
  const decisionIn = ({ state, asked, isCopy }) => (isCopy ? rules.decision(state) : asked)[1];

  function actionIn(own, sent) {
    const { kind, moves } = own.asked[1];
    if (kind !== "choice") return sent;
    return typeof moves[sent] === "object" ? decisionIn(own).moves[sent] : moves[sent];
  }

  return {
    hello: () => ({
      protocol: PROTOCOL,
      name: rules.name,
      version: rules.version,
      players: [fewest, most],
      usualPlayers: rules.usualPlayers,
      perfectInformation: rules.perfectInformation,
      goal: rules.goal,
      rulesText: rules.rulesText,
      teams: rules.teams,
      houseRules: rules.houseRules,
      strategies: Object.keys(rules.strategies ?? {}),
      calls: ["copy", "load", ...["resample", "show", "announce"].filter((name) => rules[name])],
      viewIsState: !rules.observe,
      library,
    }),
    deal: (slot, loadouts, houseRules, seed) =>
      keep(slot, rules.deal(loadouts, rng.seed(seed), houseRules), loadouts.length),
    apply(slot, sent, seed) {
      const own = slots[slot];
      const action = actionIn(own, sent);
      if (seed === null) rng.place = own.luck;
      else rng.seed(seed);
      const returned = rules.apply(own.state, action, rng);
      return keep(slot, stateAfter("apply", returned, own.state), own.players);
    },
    resample(slot, seat, seed) {
      const { state, players } = slots[slot];
      const returned = rules.resample(state, seat, rng.seed(seed));
      return keep(slot, stateAfter("resample", returned, state), players);
    },
    load(slot, state) {
      const players = seatsIn(rules, state, [fewest, most], rules.usualPlayers);
      return { ...keep(slot, state, players), players };
    },
    copy(slot, from) {
      const { state, players, asked, luck } = slots[from];
      slots[slot] = { state: cloned(rules, state), players, asked, isCopy: true, luck };
      return {};
    },
    observe: (slot, seat) => ({ view: observed(rules, slots[slot].state, seat) ?? null }),
    show: (slot, seat) => ({ view: rules.show(slots[slot].state, seat) ?? null }),
    announce: (slot, seat, sent) => ({
      text: rules.announce(slots[slot].state, seat, actionIn(slots[slot], sent)) ?? null,
    }),
    choose(slot, name, seed) {
      const { state, asked } = slots[slot];
      const decision = decisionIn(slots[slot]);
      const action = rules.strategies[name](state, asked[0], decision, rng.seed(seed)) ?? null;
      return {
        action: decision.kind === "choice" ? placeOf(action, decision.moves, name) : action,
      };
    },
  };
}

function placeOf(move, moves, strategy) {
  if (moves.includes(move)) return moves.indexOf(move);
  const text = JSON.stringify(move);
  const place = moves.findIndex((each) => JSON.stringify(each) === text);
  if (place < 0) throw new Error(`the rule bot "${strategy}" chose ${text}, which is not on offer`);
  return place;
}
