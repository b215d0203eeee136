// Written by `botsys export --format js`.

export interface Options {
  /** Makes the drawn action repeatable. It is the one that the route draws. */
  seed?: number | bigint | null;
  rules?: Rules | null;
  /** Another of the module's bots. */
  bot?: BotName;
  game?: string | null;
  /** Accepted, as the route does. No answer here takes long. */
  deadline_ms?: number | null;
}

export interface Decided {
  action: Action;
  /** What the action, or its first pick, was drawn from. */
  probabilities: Record<string, number>;
  /** Null if no model was asked. */
  trainer: string | null;
  model_version: string | null;
  /** A random move, for want of a trainer or model. */
  fallback: boolean;
  /** Whether moves were tried out by the rules, which only `act` and `answer` can do. */
  looked_ahead: boolean;
  /** Not for BANK or Pig. */
  picks?: { option: string; probabilities: Record<string, number> }[];
}

export interface ActOptions {
  /** Makes the move repeatable, unless the deadline ends a search. It is the one Python makes. */
  seed?: number | bigint | null;
  /** A search stops after this long, and takes its best move so far. */
  deadlineMs?: number | null;
  /** The size of the table, if `score` does not show it by failing for any further seat. */
  numPlayers?: number | null;
}

/** A plain rules module, or the game that it exports. */
export type PlainRules = object;

export interface Answer extends Omit<Decided, "action"> {
  /** What the rules' `apply` takes. */
  action: any;
  /** Whether the deadline ended a search. */
  cut_short?: boolean;
}

export interface Position {
  seat: number;
  /** What that seat sees. Not needed once the game is over. */
  features?: ArrayLike<number>;
  /** The name of the decision that the seat faces, if it is the next to move. */
  next?: string | null;
  /** Every seat's. Needed at the end, and before it in a game whose scores mean something then. */
  scores?: ArrayLike<number>;
  over?: boolean;
}

export interface Bot {
  name: string;
  /** The whole bot's move, as `apply` takes it. The state is left as it is. */
  act(rules: PlainRules | null, state: unknown, options?: ActOptions): any;
  /** The same move, with how it came about. */
  answer(rules: PlainRules | null, state: unknown, options?: ActOptions): Answer;
  /** Takes the decide route's body, or only its `state`. */
  decide(request: State | View | (Options & { state: State | View }), options?: Options): Decided;
  decideBatch(
    request: readonly (State | View)[] | (Options & { states: readonly (State | View)[] }),
    options?: Options,
  ): { decisions: Decided[] };
  /** What a position is worth to a seat: from -1 to 1 for a win, and points for a score. */
  value(position: Position): number;
  /** Each option's chance in a state of the game's own form. It checks nothing, and so is quick. */
  probabilities(state: State, rules?: Required<Rules>): number[];
}

/** The bot of this name, as in `easy`, `level:55`, `~shark` or `threshold:200`. */
export function bot(name?: BotName): Bot;
/** The names of the module's bots. The first answers where none is named. */
export const bots: string[];
export const act: Bot["act"];
export const answer: Bot["answer"];
export const decide: Bot["decide"];
export const decideBatch: Bot["decideBatch"];
export const value: Bot["value"];

/** Where a port of the rules first differs from the games in `vectors.json`, or null. */
export function firstDifference(rules: PlainRules, vectors: unknown): string | null;

export const game: string;
/** The names of the numbers that a seat sees, in their order. */
export const features: string[];
/** Those numbers, for a state of the game's own form. */
export function observe(state: State, rules?: Rules | null): number[];

/** Bad input. The message starts with the field that is at fault. */
export class BotsysError extends Error {}
