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
  /** For a state of features and a decision. */
  picks?: { option: string; probabilities: Record<string, number> }[];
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
  /** Takes the decide route's body, or only its `state`. */
  decide(request: State | (Options & { state: State }), options?: Options): Decided;
  decideBatch(
    request: readonly State[] | (Options & { states: readonly State[] }),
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
export const decide: Bot["decide"];
export const decideBatch: Bot["decideBatch"];
export const value: Bot["value"];

export const game: string;
/** The names of the numbers that a seat sees, in their order. */
export const features: string[];
/** Those numbers, for a state of the game's own form. */
export function observe(state: State, rules?: Rules | null): number[];

/** Bad input. The message starts with the field that is at fault. */
export class BotsysError extends Error {}
