// Numbers and lists as people read them.

export const number = (value) => Math.round(value).toLocaleString("en");

export const score = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });

export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const list = (names) => new Intl.ListFormat("en-GB").format(names);

export const lead = (points) =>
  points ? `${number(Math.abs(points))} ${points > 0 ? "ahead" : "behind"}` : "level";
