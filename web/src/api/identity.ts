// What the server's name for the caller tells.

import type { Schemas } from "./client";

type Identity = Schemas["Identity"] | undefined;

/** Whether the server has no keys or accounts yet, and so answers anyone on its machine. */
export const isKeyless = (identity: Identity) => identity?.name === "anyone on loopback";

/** The key that the server let in. */
export function keyInUse(identity: Identity) {
  const [, id, name] = /^key (\w+) \((.*)\)$/.exec(identity?.name ?? "") ?? [];
  return id ? { id, name } : undefined;
}
