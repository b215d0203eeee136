// Truncated rollouts, as in search/rollouts.py.

import { draw, mix } from "../luck.js";
import { argmax, largest, mean, ranked, total } from "../numbers.js";
import { rate, scaleOf } from "./critic.js";
import { OVER } from "./lookahead.js";

/**
 * Take the option, and play on until the seat's turn has come round. Gives the value, and the moves
 * that it took. `worth` is the bot whose best afterstate gives that value, if the critic does not.
 */
function playOn(look, critic, position, option, key, { bot, worth }) {
  const { seat, players } = position;
  let moves = 0;
  do {
    const luck = look.luckAt(position, key);
    const chances = moves && bot.probabilities(look.pick(bot, position, luck));
    look.advance(position, moves ? draw(chances, luck, position.seat) : option, luck);
    look.checkLength(++moves);
  } while (position.seat !== OVER && !(position.seat === seat && moves >= players));
  if (position.seat === OVER || !worth) return [rate(look, critic, position, seat), moves];
  return [worth.bestValue(look.pick(bot, position, key)), moves];
}

function standardError(numbers) {
  const usual = mean(numbers);
  const variance = total(numbers.map((each) => (each - usual) ** 2)) / (numbers.length - 1);
  return Math.sqrt(variance / numbers.length);
}

/** The best option, after about `budget` moves. */
export function rollouts(
  { look, position, key, isLate },
  critic,
  playing,
  chances,
  budget,
  settings,
) {
  const { MOST_OPTIONS, LEAST_CHANCE, CAUTION } = settings;
  const least = Math.min(LEAST_CHANCE, largest(chances));
  const likeliest = ranked(chances).slice(0, MOST_OPTIONS);
  const options = likeliest.filter((option) => chances[option] >= least);
  const [rng, values] = [look.random(key), options.map(() => [])];
  while (options.length > 1 && budget > 0 && !isLate()) {
    const deals = Array.from({ length: playing.deals }, () => look.determinize(position, rng));
    const seed = BigInt(rng.getrandbits(63));
    deals.forEach((deal, number) => {
      options.forEach((option, at) => {
        const [value, moves] = playOn(
          look,
          critic,
          look.copy(deal),
          option,
          mix(seed, number),
          playing,
        );
        values[at].push(value);
        budget -= moves;
      });
    });
  }
  if (!values[0].length) return { option: options[0] };
  const merits = options.map((option, at) => {
    const gains = values[at].map((value, deal) => value - values[0][deal]);
    const doubt =
      playing.loyalty * scaleOf(critic) * Math.log(chances[options[0]] / chances[option]);
    return mean(gains) - CAUTION * standardError(gains) - doubt;
  });
  return { option: options[argmax(merits)] };
}
