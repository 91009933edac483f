// Any value of the application's, read or written as text.

import { inspect } from "node:util";

export type Json = Record<string, unknown>;

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null;
}

/** The first of the fields that is there and not null. */
export function field(holder: unknown, ...names: string[]): unknown {
  if (!isObject(holder)) return undefined;
  for (const name of names) if (holder[name] != null) return holder[name];
  return undefined;
}

/** The field as text, which is empty if it is not there. */
export function textField(holder: unknown, ...names: string[]): string {
  return toText(field(holder, ...names) ?? "");
}

export function items(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value == null ? [] : [value];
}

function plain(this: Json, key: string, value: unknown): unknown {
  if (typeof value === "bigint") return value.toString();
  if (!isObject(value)) return value;
  const original = this[key]; // a Buffer has been through its `toJSON` already
  if (ArrayBuffer.isView(original)) return `<${String(original.byteLength)} bytes>`;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  return value instanceof Error ? String(value) : value;
}

/** A string as it is, and anything else as JSON if it can be. */
export function toText(value: unknown): string {
  if (typeof value === "string") return value;
  try {
    return JSON.stringify(value, plain) || inspect(value); // a function has no JSON
  } catch {
    return inspect(value, { breakLength: Infinity, customInspect: false });
  }
}

/** The object or list that the text is the JSON of, if it is. */
export function parsed(text: string): unknown {
  try {
    return /^\s*[{[]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
