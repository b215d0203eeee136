// Remember how boardgame.io's flow of turns and phases went, and follow it again directly.
//
// The reducer spends nearly all its time on itself. What it does with `ctx` depends only on what
// the game's own functions return, and on the events that they ask for. So a move is traced once,
// as the calls that it made of those functions. A later move from the same `ctx` makes those calls
// on its own G and, if each has an outcome that was seen before, ends in the same `ctx`.

import { deepCopy } from "./rules.mjs";

export const INVALID_MOVE = "INVALID_MOVE";
/** In place of a plugin whose calls change nothing that matters. */
export const IGNORED = new Proxy({}, { get: () => () => {} });

const FLOW = ["moves", "turn", "phases", "endIf", "onEnd"];
const HOOKS = ["onBegin", "onEnd", "onMove"];
const MOST_CALLS = 100_000;

/** An `events` that notes each event in `asked`, and hands it on to the real one. */
const spyOn = (events, asked) =>
  new Proxy(events, {
    get:
      (_, type) =>
      (...args) => (asked.push([type, args]), events[type](...args)),
  });

/** All that the flow learns from a call. One that may change G returns only that. */
const outcomeOf = (changesG, result, asked) =>
  (changesG ? "" : JSON.stringify(result)) + (asked.length ? JSON.stringify(asked) : "");

/** A function that changes `ctx` in place then throws, and so is left to the library. */
function frozen(value) {
  if (typeof value === "object" && value) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

export class FlowMemory {
  /** Each `ctx` that has been met, by its JSON, and the tree of calls of each move from there. */
  #contexts = new Map();
  #trees = new WeakMap();
  #size = 0;
  #trace = null;

  /** A copy of the game, whose functions can be traced. */
  watched(game) {
    const own = FLOW.filter((key) => game[key]).map((key) => [key, this.#wrapped(game[key], key)]);
    return { ...game, ...Object.fromEntries(own) };
  }

  #wrapped(value, key) {
    if (value?.constructor === Object) {
      const entries = Object.entries(value).map(([name, own]) => [name, this.#wrapped(own, name)]);
      return Object.fromEntries(entries);
    }
    if (typeof value !== "function") return value;
    return (context, ...args) => {
      if (!this.#trace) return value(context, ...args);
      const [{ calls, isMove }, asked] = [this.#trace, []];
      const takesArgs = isMove && !calls.length;
      const changesG = takesArgs || HOOKS.includes(key);
      const { ctx, playerID, events } = context;
      const call = { run: value, ctx: frozen(deepCopy(ctx)), playerID, takesArgs, changesG };
      const result = value({ ...context, events: events && spyOn(events, asked) }, ...args);
      calls.push([call, outcomeOf(changesG, result, asked)]);
      this.#trace.changesCtx ||= JSON.stringify(ctx) !== JSON.stringify(call.ctx);
      return result;
    };
  }

  /** Run the reducer, which gives the next state or null, and remember its way under `key`. */
  traced(ctx, key, isMove, reduce) {
    const trace = (this.#trace = { calls: [], isMove, changesCtx: false });
    let after;
    try {
      after = reduce();
    } finally {
      this.#trace = null;
    }
    if (!after || trace.changesCtx) return after;
    if (this.#size > MOST_CALLS) {
      [this.#contexts, this.#trees, this.#size] = [new Map(), new WeakMap(), 0];
    }
    let branches = this.#trees.get(this.#known(ctx));
    for (const [call, outcome] of trace.calls) {
      if (!branches.has(key)) branches.set(key, { ...call, branches: new Map() });
      [branches, key] = [branches.get(key).branches, outcome];
    }
    this.#size += branches.has(key) ? 0 : trace.calls.length + 1;
    branches.set(key, { ctx: this.#known(after.ctx) });
    return { ...after, ctx: branches.get(key).ctx };
  }

  /** The next state, or undefined if the move needs the library: it is new, invalid or lucky. */
  replayed({ G, ctx }, key, args) {
    let needsLibrary = false;
    const asked = [];
    const events = spyOn(IGNORED, asked);
    const random = new Proxy(IGNORED, {
      get() {
        needsLibrary = true;
        throw new Error("only the library throws its dice");
      },
    });
    let call = this.#trees.get(this.#known(ctx)).get(key);
    try {
      while (call?.run) {
        const { run, playerID, changesG } = call;
        if (changesG) G = deepCopy(G);
        asked.length = 0;
        const context = { G, ctx: call.ctx, playerID, events, random, log: IGNORED };
        const result = call.takesArgs ? run(context, ...args) : run(context);
        if (needsLibrary || (changesG && result === INVALID_MOVE)) return undefined;
        if (changesG && result !== undefined) G = result;
        call = call.branches.get(outcomeOf(changesG, result, asked));
      }
    } catch {
      return undefined; // If the game itself is at fault, the library meets that too.
    }
    return call && { G, ctx: call.ctx };
  }

  /** The one object that stands for all that equal this `ctx`. */
  #known(ctx) {
    if (this.#trees.has(ctx)) return ctx;
    const text = JSON.stringify(ctx);
    if (!this.#contexts.has(text)) {
      this.#contexts.set(text, deepCopy(ctx));
      this.#trees.set(this.#contexts.get(text), new Map());
      this.#size++;
    }
    return this.#contexts.get(text);
  }
}
