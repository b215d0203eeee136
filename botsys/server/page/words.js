// Numbers and lists as people read them.

export const number = (value) => Math.round(value).toLocaleString("en");

export const score = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });

export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A field's name, as in "Cards left" for `cards_left`, `cardsLeft` or `CARDS_LEFT`. */
export const heading = (name) =>
  capital(
    name
      .replaceAll("_", " ")
      .replace(/([a-z])([A-Z])/g, (_, end, start) => `${end} ${start.toLowerCase()}`)
      .replace(/[A-Z]{3,}/g, (word) => word.toLowerCase()),
  );

export const list = (names) => new Intl.ListFormat("en-GB").format(names);

export const lead = (points) =>
  points ? `${number(Math.abs(points))} ${points > 0 ? "ahead" : "behind"}` : "level";
