// Values of JSON as a person types them.

import { parseExactly } from "@/api/exactIntegers";

export const pretty = (value: unknown) => JSON.stringify(value, null, 2);

/** Undefined if it is not JSON. */
export function parsed(text: string): unknown {
  try {
    return parseExactly(text);
  } catch {
    return undefined;
  }
}

/** What is not JSON is text, so that `auto` needs no quotation marks. */
export function readLoosely(text: string): unknown {
  const value = parsed(text);
  return value === undefined ? text : value;
}

export const writtenLoosely = (value: unknown) =>
  typeof value === "string" && parsed(value) === undefined && !value.includes("\n") ? value : JSON.stringify(value);
