/** Bad input. The message starts with the field that is at fault. */
export class BotsysError extends Error {
  name = "BotsysError";
}

export function refuse(field, cause) {
  throw new BotsysError(field ? `${field}: ${cause}` : cause);
}
