// Follows the steps of export/formula.py. Each is an index into its OPERATIONS, and then the
// indexes of its operands: among the values or, for the last two operations, the tables.

/** Numbers come as a list, or as base64 of little-endian doubles. */
export function unpacked(numbers) {
  if (typeof numbers !== "string") return Float64Array.from(numbers);
  const bytes = new DataView(Uint8Array.from(atob(numbers), (byte) => byte.charCodeAt(0)).buffer);
  return new Float64Array(bytes.byteLength / 8).map((_, at) => bytes.getFloat64(8 * at, true));
}

function edgesBelow(number, edges) {
  let [low, high] = [0, edges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (edges[middle] < number) low = middle + 1;
    else high = middle;
  }
  return low;
}

// prettier-ignore
function operate(operation, values, a, b, c, tables) {
  const x = values[a];
  switch (operation) {
    case 0: return x + values[b];
    case 1: return x - values[b];
    case 2: return x * values[b];
    case 3: return x / values[b];
    case 4: return x ** values[b];
    case 5: return Math.min(x, values[b]);
    case 6: return Math.max(x, values[b]);
    case 7: return x < values[b] ? 1 : 0;
    case 8: return x <= values[b] ? 1 : 0;
    case 9: return x === values[b] ? 1 : 0;
    case 10: return Math.abs(x);
    case 11: return Math.sign(x);
    case 12: return Math.floor(x);
    case 13: return Math.sqrt(x);
    case 14: return Math.log(x);
    case 15: return Math.exp(x);
    case 16: return Math.tanh(x);
    case 17: return x === 0 ? values[c] : values[b];
    case 18: return tables[b][Math.max(Math.min(x, tables[b].length - 1), 0) | 0];
    default: return edgesBelow(x, tables[b]);
  }
}

/** A function from the inputs to the outputs. Its next call overwrites what it returns. */
export function compiled({ inputs, constants, steps, outputs }, tables) {
  const first = inputs + constants.length;
  const code = Int32Array.from(steps.flatMap((step) => [...step, 0, 0].slice(0, 4)));
  const values = new Float64Array(first + steps.length);
  const results = new Float64Array(outputs.length);
  values.set(constants, inputs);
  const run = (given) => {
    for (let at = 0; at < inputs; at++) values[at] = given[at];
    for (let at = 0, place = first; at < code.length; at += 4, place++) {
      values[place] = operate(code[at], values, code[at + 1], code[at + 2], code[at + 3], tables);
    }
    for (let at = 0; at < outputs.length; at++) results[at] = values[outputs[at]];
    return results;
  };
  return Object.assign(run, { inputs });
}
