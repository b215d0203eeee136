// Checks input against the JSON schemas that the routes use, and is as lenient as they are.

import { refuse } from "./errors.js";

const TRUTHS = /^(1|t|true|y|yes|on)$/i;
const UNTRUTHS = /^(0|f|false|n|no|off)$/i;
const BOUNDS = [
  ["minimum", "at least", (number, bound) => number >= bound],
  ["maximum", "at most", (number, bound) => number <= bound],
  ["exclusiveMinimum", "more than", (number, bound) => number > bound],
  ["exclusiveMaximum", "less than", (number, bound) => number < bound],
];

export const isObject = (value) => Object.prototype.toString.call(value) === "[object Object]";

export const isEmpty = (value) =>
  value === null || value === "" || (Array.isArray(value) && !value.length);

/** Whether a field of another kind of decision says nothing. */
const isUnset = (value, schema) =>
  isEmpty(value) ||
  (["number", "boolean"].includes(typeof value) && [0, +schema.default].includes(+value));

/** As the routes' ClientModel: null or "" is left out if it may be, and a null list is empty. */
function withoutUnset(value, schema, isRequired) {
  if (value !== null && value !== "") return value;
  if (!isRequired) return undefined;
  return value === null && schema.type === "array" ? [] : value;
}

/** A copy of `value` with its defaults filled in, or an error that names the field. */
export function checked(schema, value, field, definitions = schema.$defs) {
  const inner = (part, ...rest) => checked(part, ...rest, definitions);
  if (schema.$ref) return inner(definitions[schema.$ref.split("/").pop()], value, field);
  if (schema.anyOf) return value === null ? null : inner(schema.anyOf[0], value, field);
  if (schema.discriminator) {
    const { propertyName: key, mapping } = schema.discriminator;
    if (!isObject(value)) refuse(field, "it must be an object");
    const tag = inner({ enum: Object.keys(mapping) }, value[key], `${field}.${key}`);
    const fieldsOf = (ref) => definitions[ref.split("/").pop()].properties;
    const [own, all] = [fieldsOf(mapping[tag]), Object.values(mapping).map(fieldsOf)];
    const isIdle = ([key, given]) =>
      !(key in own) && all.some((other) => Object.hasOwn(other, key) && isUnset(given, other[key]));
    const rest = Object.fromEntries(Object.entries(value).filter((entry) => !isIdle(entry)));
    return inner({ $ref: mapping[tag] }, rest, field);
  }
  if (schema.enum && !schema.enum.includes(value)) {
    refuse(field, `it must be one of ${schema.enum.join(", ")}`);
  }
  return schema.type ? TYPES[schema.type](schema, value, field, inner) : value;
}

function checkedNumber(schema, value, field) {
  const isWhole = schema.type === "integer";
  const isBlank = typeof value === "object" || String(value).trim() === "";
  const number = isBlank ? NaN : Number(value);
  if (!(isWhole ? Number.isInteger : Number.isFinite)(number)) {
    refuse(field, `it must be a ${isWhole ? "whole" : "finite"} number`);
  }
  const exact = isWhole && typeof value === "bigint" && !Number.isSafeInteger(number);
  for (const [key, words, holds] of BOUNDS) {
    if (key in schema && !holds(exact ? value : number, schema[key])) {
      refuse(field, `it must be ${words} ${BigInt(schema[key])}`);
    }
  }
  return exact ? value : number;
}

function checkLength(length, fewest = 0, most = Infinity, field) {
  if (length < fewest) refuse(field, `its length must be at least ${fewest}`);
  if (length > most) refuse(field, `its length must be at most ${most}`);
}

const TYPES = {
  integer: checkedNumber,
  number: checkedNumber,

  boolean(schema, value, field) {
    const word = typeof value === "object" ? "" : String(value);
    return TRUTHS.test(word) || (!UNTRUTHS.test(word) && refuse(field, "it must be true or false"));
  },

  string(schema, value, field) {
    if (typeof value !== "string") refuse(field, "it must be a string");
    checkLength(value.length, schema.minLength, schema.maxLength, field);
    return value;
  },

  array(schema, value, field, inner) {
    if (!Array.isArray(value) && !ArrayBuffer.isView(value)) refuse(field, "it must be a list");
    checkLength(value.length, 0, schema.maxItems, field);
    const items = Array.from(value, (item, at) => inner(schema.items, item, `${field}.${at}`));
    checkLength(items.length, schema.minItems, Infinity, field);
    return items;
  },

  object({ properties, required = [], additionalProperties }, value, field, inner) {
    if (!isObject(value)) refuse(field, "it must be an object");
    const [copy, known] = [{}, Object.keys(properties)];
    for (const key of known) {
      const given =
        additionalProperties === false
          ? withoutUnset(value[key], properties[key], required.includes(key))
          : value[key];
      if (given !== undefined) copy[key] = inner(properties[key], given, `${field}.${key}`);
      else if (required.includes(key)) refuse(`${field}.${key}`, "it is required");
      else copy[key] = properties[key].default;
    }
    for (const key of additionalProperties === false ? Object.keys(value) : []) {
      if (!known.includes(key) && value[key] !== undefined)
        refuse(`${field}.${key}`, `unknown; use ${known.join(", ")}`);
    }
    return copy;
  },
};
