// The types of a plain rules module, which exports one `Rules` object: as its default export, or
// as its only game. The functions are those of a game in Python.

/** Draws exactly as Python's `random.Random` does, so a port of a game meets the same luck. */
export interface Rng {
  /** From 0 up to 1. */
  random(): number;
  uniform(low: number, high: number): number;
  /** From `low` to `high`, both included. */
  randint(low: number, high: number): number;
  /** From 0 up to `start`, or from `start` up to `stop`. */
  randrange(start: number, stop?: number, step?: number): number;
  choice<T>(items: ArrayLike<T>): T;
  /** `k` items, with replacement. */
  choices<T>(items: ArrayLike<T>, options?: { weights?: ArrayLike<number>; k?: number }): T[];
  /** `k` items, without replacement. */
  sample<T>(items: ArrayLike<T>, k: number): T[];
  /** In place. */
  shuffle(items: { length: number; [at: number]: unknown }): void;
  /** A number for up to 53 bits, and a bigint for more. */
  getrandbits(bits: number): number | bigint;
}

export interface Candidate {
  label: string;
  features?: number[];
}

/** A decision as the HTTP API has it. Each kind's comment says what `apply` gets as the action. */
export type Decision<Move = unknown> = { name: string; phase?: string; text?: string } & (
  | /** One of the moves, which are any JSON values. */ { kind: "choice"; moves: readonly Move[] }
  | /** true or false. */ { kind: "yes-no" }
  | /** One of the strings. */ { kind: "multiple-choice"; options: readonly string[] }
  | /** A number in the range, ends included. */ { kind: "integer"; low: number; high: number }
  | /** An index, or null. */ { kind: "candidate"; candidates: Candidate[]; may_pass?: boolean }
  | /** Indexes. */ { kind: "subset"; candidates: Candidate[]; fewest?: number; most?: number }
  | /** For each item, the index of its slot, or null. */ {
      kind: "assignment";
      items: Candidate[];
      slots: Candidate[];
      capacity?: number;
      may_skip?: boolean;
    }
);

export type HouseRules = Record<string, boolean | number | string | null | (number | string)[]>;

/** A rule bot. It returns what `apply` takes, changes nothing, and takes its luck from `rng`. */
export type Strategy<State, Action> = (
  state: State,
  seat: number,
  decision: Decision<Action>,
  rng: Rng,
) => Action;

/** A state is JSON data, and does not keep an `rng`. Seats count from 0. */
export interface Rules<State = any, Action = any> {
  /** A new game, with a seat for each loadout. The state keeps the house rules that it needs. */
  deal(loadouts: Record<string, unknown>[], rng: Rng, houseRules: HouseRules): State;
  /** Which seat must decide what, or null once the game is over. It changes nothing. */
  decision(state: State): [seat: number, decision: Decision<Action>] | null;
  /** Changes the state in place, or returns the next state. */
  apply(state: State, action: Action, rng: Rng): State | void;
  /** The final score, on any scale. Bots also use the points so far, if it gives them earlier. */
  score(state: State, seat: number): number;

  /** What the seat may know, as JSON data. With `perfectInformation`, the default is the state. */
  observe?(state: State, seat: number): unknown;
  /** Deals again all that the seat cannot know, in the way of `apply`. Bots then look ahead. */
  resample?(state: State, seat: number, rng: Rng): State | void;
  /** The seats that won a finished game, where scores alone do not say. */
  winners?(state: State): number[] | null;
  /** A faster copy than the default deep one. */
  clone?(state: State): State;
  /** What the seat may know, for a person: text, or JSON data to be drawn. */
  show?(state: State, seat: number): unknown;
  /** What the whole table may know of an action that is about to be applied, in words. */
  announce?(state: State, seat: number, action: Action): string | null;

  /** The default is the file's name. */
  name?: string;
  /** Raise it to have older models refused. */
  version?: number;
  /** The size of the table, or the fewest and the most. The default is 2. */
  players?: number | [fewest: number, most: number];
  usualPlayers?: number;
  /** The state hides nothing, not even the order of a deck. Bots then look ahead. */
  perfectInformation?: boolean;
  /** Each seat wants the top score ("win", the default), or its own score high. */
  goal?: "win" | "score";
  /** For the page's rules card. */
  rulesText?: string;
  /** Seats that win together, as in [[0, 2], [1, 3]]. */
  teams?: number[][];
  /** The defaults of what `--rule NAME=VALUE` may set. */
  houseRules?: HouseRules;
  /** Rule bots by name. */
  strategies?: Record<string, Strategy<State, Action>>;
}
