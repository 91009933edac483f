// Spans for the application's own functions and blocks.

import { Step } from "./step.js";
import type { Json } from "./values.js";

export type Kind = "chain" | "tool" | "agent" | "retriever";

export interface ObserveOptions {
  name?: string;
  kind?: Kind;
  /** Whether the arguments are recorded. */
  input?: boolean;
  output?: boolean;
}

const OPERATIONS = { chain: "invoke_workflow", tool: "execute_tool", agent: "invoke_agent", retriever: "retrieval" };

function described(name: string, kind: Kind = "chain"): Json {
  const actor = kind === "tool" || kind === "agent" ? { [`gen_ai.${kind}.name`]: name } : {};
  return { "gen_ai.operation.name": OPERATIONS[kind], ...actor };
}

/** A span for a block of code. */
export function span<T>(
  options: string | { name: string; kind?: Kind; input?: unknown; attributes?: Json },
  body: (step: Step) => T,
): T {
  const { name, kind, input, attributes } = typeof options === "string" ? { name: options } : options;
  return new Step(name, { ...described(name, kind), "input.value": input, ...attributes }).run(body);
}

/** Makes each call a span, with its arguments, its result or what it yields, and its error. Also a method decorator. */
export function observe<F extends (...args: never[]) => unknown>(
  original: F,
  options: ObserveOptions | ClassMethodDecoratorContext = {},
): F {
  const settings: ObserveOptions = options.kind === "method" ? { name: String(options.name) } : options;
  const { name = original.name || "anonymous", kind, input = true, output = true } = settings;
  const attributes = described(name, kind);
  // A proxy keeps the function's name, length and sort, by which frameworks choose how to call it.
  return new Proxy(original, {
    apply(_, self: unknown, args: never[]) {
      const step = new Step(name, { ...attributes, "input.value": input ? (args.length > 1 ? args : args[0]) : null });
      return step.run(() => original.apply(self, args), output);
    },
  });
}
