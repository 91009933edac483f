// A provider's request, parted into its prompt and its parameters. `sdks/request-parameters.json` has the cases.

import { field, isObject, items, type Json } from "./values.js";

// What these hold are parameters of the request itself.
const WRAPPERS = new Set(["config", "generation_config", "extra_body"]);
// Messages, tools, what differs from one request to the next, and settings of the client.
const LEFT_OUT = new Set(
  `messages input contents prompt system instructions system_instruction prediction suffix documents
  tools functions mcp_servers
  user metadata labels safety_identifier conversation container cached_content
  timeout signal abort_signal extra_query http_options client api_base`.split(/\s+/),
);
// Secrets and ids. A number by such a name, as `eos_token_id` is, is neither.
const PRIVATE = [
  /(^|_)(headers?|secrets?|password|credentials?|auth|authorization|authentication|cookies?)(_|$)/,
  /(^|_)((api)?keys?|token|url)$/,
  /(?<!model|deployment)(^|_)ids?$/,
];
// A schema's keys are the application's own words, so it stays one value.
const WHOLE = /(^|[._])(schema|format)$/;
const NAME = /^[A-Za-z]\w*$/;
const DEFAULT_PORTS: Record<string, number> = { "http:": 80, "https:": 443 };

/** With names in snake case, and the wrappers opened. */
export function unwrapped(parameters: Json): Json {
  const request: Json = {};
  for (const [name, value] of Object.entries(parameters)) {
    if (value == null) continue;
    if (!WRAPPERS.has(snakeCase(name))) request[snakeCase(name)] = value;
    else if (isObject(value)) Object.assign(request, unwrapped(value));
  }
  return request;
}

/** The messages, with what a provider's request holds apart from them. */
export function promptIn(request: Json): unknown[] {
  const messages = items(field(request, "messages", "input", "contents", "prompt"));
  const system = field(request, "system", "instructions", "system_instruction");
  return system ? [{ role: "system", content: field(system, "parts") ?? system }, ...messages] : messages;
}

export function parameterAttributes(request: Json): Json {
  const parameters = Object.entries(request).filter(([name]) => !LEFT_OUT.has(name));
  return flattened("gen_ai.request", publicData(Object.fromEntries(parameters)) as Json);
}

export function serverAttributes(baseUrl: unknown): Json {
  if (typeof baseUrl !== "string" && !(baseUrl instanceof URL)) return {};
  const text = baseUrl.toString();
  const url = new URL(text.includes("://") ? text : `unknown://${text}`);
  return {
    "server.address": url.hostname.replace(/^\[|\]$/g, ""),
    "server.port": url.port ? Number(url.port) : DEFAULT_PORTS[url.protocol],
  };
}

function snakeCase(name: string): string {
  return name.replace(/(?<=[a-z0-9])(?=[A-Z])|-/g, "_").toLowerCase();
}

/** Not an instance of a class, such as a client. */
function isPlainObject(value: unknown): value is Json {
  return isObject(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value) as object | null);
}

function publicData(value: unknown): unknown {
  if (["string", "number", "boolean"].includes(typeof value)) return value;
  if (Array.isArray(value)) return value.map(publicData).filter((item) => item !== undefined);
  if (!isPlainObject(value)) return undefined;
  const kept: Json = {};
  for (const [name, item] of Object.entries(value)) {
    const word = snakeCase(name);
    const isNumeric = items(item).every((each) => typeof each === "number" || typeof each === "boolean");
    if (!isNumeric && (LEFT_OUT.has(word) || PRIVATE.some((pattern) => pattern.test(word)))) continue;
    const data = WHOLE.test(word) && isPlainObject(item) ? item : publicData(item);
    if (data !== undefined) kept[name] = data;
  }
  return kept;
}

function flattened(prefix: string, parameters: Json): Json {
  const attributes: Json = {};
  for (const [name, value] of Object.entries(parameters)) {
    const key = `${prefix}.${snakeCase(name)}`;
    const names = isPlainObject(value) && !WHOLE.test(key) ? Object.keys(value) : [];
    // Keys that are data, as those of `logit_bias` are, must not become names of attributes.
    const isNested = names.length > 0 && names.every((each) => NAME.test(each));
    Object.assign(attributes, isNested ? flattened(key, value as Json) : { [key]: value });
  }
  return attributes;
}
