// The server's template language. `sdks/prompt-cases.json` holds both to the same results.
//
// The engine's JavaScript binding has no hook for printing, sorts an object's keys, and lets some filters take a missing
// variable. So each tag is rewritten to go through filters that do as the server does.

import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import type * as Engine from "minijinja-js";
import { isObject, items, toText, type Json } from "./values.js";

const FUEL = 3_000_000; // the server's million, and room for the added filters
const MISSING = randomUUID();

const STRING = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const OBJECT = String.raw`\{(?:${STRING}|\{(?:${STRING}|[^{}"'])*\}|[^{}"'])*\}`;
const CODE = String.raw`(?:${STRING}|${OBJECT}|[^{"'])*?`;
const UNTOUCHED = String.raw`\{#.*?#\}|\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}`;
const TAG = new RegExp(String.raw`${UNTOUCHED}|(\{[{%][-+]?)(${CODE})([-+]?[}%]\})`, "gs");
const NEEDS_VALUE = new RegExp(String.raw`${STRING}|\|\s*(upper|lower|title|trim|first|last|length|items)\b`, "gs");
// The engine crashes on an empty list that is sliced backwards.
const BACKWARDS = new RegExp(String.raw`${STRING}|(\[::-1\])(?![[.])`, "gs");
const LOOP_OVER_NAME = /^(\s*for\s+\w+\s+in\s+[\w.]+)(?=\s*$|\s+if\s)/;
const WORD = /([^-({[<\s])([^-({[<\s]*)/gu;

/** Fills in templates with one set of variables. */
export class Filler {
  readonly variables: Json;
  /** The keys of each object as they were given, by the same keys sorted. */
  readonly #orders = new Map<string, string[]>();

  constructor(variables: Json) {
    // A copy in JSON's types, so that a template reads what the server would.
    this.variables = JSON.parse(toText(variables), (_, value: unknown) => {
      if (isObject(value) && !Array.isArray(value)) this.#orders.set(sorted(Object.keys(value)), Object.keys(value));
      return value;
    }) as Json;
  }

  /** @throws RangeError if a variable that it prints has no value. */
  fill(source: string): string {
    const filled = this.#render(rewritten(source));
    if (typeof filled === "string") return filled;
    if (!filled.message.includes("undefined value")) {
      throw new RangeError(`the prompt cannot be filled in: ${filled.message}`);
    }
    const line = source.split("\n")[Number(/:(\d+)\)$/.exec(filled.message)?.[1]) - 1] ?? source;
    const tags = line.match(TAG)?.join(" ") ?? line;
    throw new RangeError(`the prompt reads a variable or a field that has no value, in ${tags}`);
  }

  #render(source: string): string | Error {
    // It compiles WebAssembly as it loads, which an application with no prompts need not wait for.
    const { Environment } = createRequire(import.meta.url)("minijinja-js") as typeof Engine;
    const environment = new Environment();
    Object.assign(environment, { keepTrailingNewline: true, trimBlocks: true, lstripBlocks: true, fuel: FUEL });
    environment.undefinedBehavior = "semi_strct"; // as the binding spells it
    environment.debug = false; // an error would quote the variables
    for (const name of ["range", "dict", "debug", "namespace"]) environment.removeGlobal(name);
    // A filter that throws would corrupt the engine's memory.
    let fault: Error | undefined;
    const refuse = (why: string) => (fault ??= new Error(why)).message;
    const filters: Record<string, (value: unknown, between?: string) => unknown> = {
      shown: (value) => this.#shown(value),
      tojson: (value) => this.#json(value),
      join: (values, between = "") =>
        this.#each(values)
          .map((value) => this.#shown(value))
          .join(between),
      title: (text) =>
        this.#shown(text).replace(WORD, (_, first: string, rest: string) => first.toUpperCase() + rest.toLowerCase()),
      items: (value) => (value instanceof Map ? this.#entries(value) : refuse("`items` needs an object")),
      ordered: (value) => (value instanceof Map ? this.#each(value) : value),
      backwards: (value) =>
        typeof value === "string" ? this.#each(value).reverse().join("") : items(value).toReversed(),
      needed: (value) => (value === MISSING ? refuse("undefined value") : value),
    };
    for (const [name, filter] of Object.entries(filters)) {
      environment.addFilter(name, (value: unknown, between?: string) => withoutMaps(filter(value, between)));
    }
    try {
      const text = environment.renderStr(source, this.variables);
      return fault ?? text;
    } catch (error) {
      return fault ?? (error as Error);
    } finally {
      environment.free();
    }
  }

  /** Text is itself, null is nothing, and all else is JSON. */
  #shown(value: unknown): string {
    if (value == null) return "";
    return typeof value === "string" ? value : this.#json(value);
  }

  #json(value: unknown): string {
    if (Array.isArray(value)) return `[${value.map((item) => this.#json(item)).join(",")}]`;
    if (!(value instanceof Map)) return JSON.stringify(value ?? null);
    return `{${this.#entries(value)
      .map(([name, item]) => `${JSON.stringify(name)}:${this.#json(item)}`)
      .join(",")}}`;
  }

  #each(values: unknown): unknown[] {
    if (values instanceof Map) return this.#entries(values).map(([name]) => name);
    return typeof values === "string" ? Array.from(values) : items(values);
  }

  #entries(object: Map<unknown, unknown>): [string, unknown][] {
    const names = Array.from(object.keys(), String);
    return (this.#orders.get(sorted(names)) ?? names).map((name) => [name, object.get(name)]);
  }
}

function rewritten(source: string): string {
  const needed = `|default("${MISSING}")|needed`;
  return source.replace(TAG, (tag, opening: string | undefined, written: string, closing: string) => {
    if (opening === undefined) return tag;
    const code = written
      .replace(NEEDS_VALUE, (found, filter?: string) => (filter ? needed + found : found))
      .replace(BACKWARDS, (found, slice?: string) => (slice ? `${needed}|backwards` : found));
    if (opening.startsWith("{%")) return opening + code.replace(LOOP_OVER_NAME, `$1${needed}|ordered`) + closing;
    // The engine prints what is undefined: as an error, or as nothing after an `if` with no `else`.
    const again = code.replaceAll("\n", " ");
    return `${opening} (${code}) if (${again}) is undefined else (${again})|shown ${closing}`;
  });
}

function sorted(names: string[]): string {
  return JSON.stringify(names.toSorted());
}

/** The engine gives a filter each object as a `Map`, and cannot take one back. */
function withoutMaps(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutMaps);
  if (!(value instanceof Map)) return value ?? null;
  return Object.fromEntries(Array.from(value, ([name, item]) => [name, withoutMaps(item)]));
}
