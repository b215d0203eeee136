// The readers of encoder/readers.py and encoder/containers.py, made from their data. Each has a
// `width`, and its `read(value, viewer, row, at)` fills that many zeros of the row from `at`.

import { child, crc32, formOf, listed, remembered, token, turned } from "./data.js";

/** For values that read the same whoever looks at them. */
export const NOBODY = { seat: 0, players: 1 };

const widthOf = (readers) => readers.reduce((sum, { width }) => sum + width, 0);

export function rowOf(reader, value, viewer) {
  const row = Array(reader.width).fill(0);
  reader.read(value, viewer, row, 0);
  return row;
}

/** A field's reader gives a value to the first of its parts that takes that form. */
export function readerOf(specs) {
  const parts = specs.map((spec) => PARTS[spec.kind](spec));
  function read(value, viewer, row, at) {
    const form = formOf(value);
    for (const part of parts) {
      if (part.forms.includes(form)) return part.read(value, viewer, row, at);
      at += part.width;
    }
  }
  return { width: widthOf(parts), read };
}

function lexicographic(one, other) {
  const column = one.findIndex((number, at) => number !== other[at]);
  return column < 0 ? 0 : one[column] - other[column];
}

const PARTS = {
  scalar({ number, categories, aliases, spares, seats }) {
    const [names, firstSpare] = [new Map(aliases), number + categories.length];
    const [firstSeat, width] = [firstSpare + spares, firstSpare + spares + seats];
    const seatNames = Array.from({ length: seats }, (_, seat) => `${seat}`);
    const columnOf = remembered((value) => {
      const name = names.get(token(value)) ?? token(value);
      // Python's rules may show NaN or infinity. From an engine, they came as null.
      const isNoNumber = typeof value === "number" && !Number.isFinite(value);
      if (isNoNumber && !categories.includes(name)) return columnOf(null);
      if (categories.includes(name)) return number + categories.indexOf(name);
      if (seatNames.includes(name)) return firstSeat + Number(name);
      return spares && value !== null ? firstSpare + (crc32(name) % spares) : -1;
    });
    function read(value, { seat, players }, row, at) {
      if (number && Number.isFinite(+value)) row[at] = +value;
      let column = width > number ? columnOf(value) : -1;
      if (column >= firstSeat) {
        column = Math.min(firstSeat + ((column - firstSeat - seat + players) % players), width - 1);
      }
      if (column >= 0) row[at + column] = 1;
    }
    return { forms: ["scalar"], width, read };
  },

  fields({ fields, by, order }) {
    const readers = fields.map(([, spec]) => readerOf(spec));
    function entriesOf(value, viewer) {
      if (by !== "name") return by === "seat" ? turned(value, viewer) : value;
      return fields.map(([key]) => child(value, Array.isArray(value) ? order.indexOf(key) : key));
    }
    function read(value, viewer, row, at) {
      const entries = entriesOf(value, viewer);
      readers.forEach((reader, place) => {
        reader.read(entries[place], viewer, row, at);
        at += reader.width;
      });
    }
    const one = by === "name" ? "record" : "list";
    const forms = by === "seat" || order.length ? ["record", "list"] : [one];
    return { forms, width: widthOf(readers), read };
  },

  grid({ shape, cell: spec }) {
    const [cell, size] = [readerOf(spec), shape.reduce((cells, side) => cells * side, 1)];
    const own = Array(cell.width);
    function read(value, viewer, row, at) {
      const walk = (inner, depth) => {
        if (depth < shape.length) {
          const items = listed(inner);
          for (let place = 0; place < shape[depth]; place++) walk(items[place], depth + 1);
          return;
        }
        cell.read(inner, viewer, own.fill(0), 0);
        for (let plane = 0; plane < own.length; plane++) row[at + plane * size] = own[plane];
        at += 1;
      };
      walk(value, 0);
    }
    return { forms: ["list"], width: size * cell.width, read };
  },

  items({ item: spec, length, places, last, sums, counted, is_unordered, of_mapping }) {
    const item = readerOf(spec);
    const kinds = new Map(counted.map(([, each], at) => [rowOf(item, each, NOBODY).join(), at]));
    const firstCount = length + (places + last + sums) * item.width;
    function read(value, viewer, row, at) {
      const rows = Object.values(value).map((each) => rowOf(item, each, viewer));
      if (is_unordered) rows.sort(lexicographic);
      const add = (own, block) => {
        const first = at + length + block * item.width;
        for (let column = 0; column < own.length; column++) row[first + column] += own[column];
      };
      if (length) row[at] = rows.length;
      rows.forEach((own, place) => {
        if (place < places) add(own, place);
        if (last && place === rows.length - 1) add(own, places);
        if (sums) add(own, places + last);
        const kind = kinds.size ? kinds.get(own.join()) : undefined;
        if (kind !== undefined) row[at + firstCount + kind] += 1;
      });
    }
    return { forms: [of_mapping ? "record" : "list"], width: firstCount + counted.length, read };
  },
};
