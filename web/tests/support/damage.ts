import { execFileSync } from "node:child_process";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { settle } from "./api";
import { verify, type Server } from "./server";

/** Deletes a file of the traces sent so far, and has the server notice. Gives the way to repair it. */
export async function damageSegment(server: Server) {
  await settle(server.url);
  const names = await readdir(server.data, { recursive: true });
  const name = names.find((name) => name.endsWith("spans.parquet"));
  if (!name) throw new Error("the server has written no segment");
  const file = join(server.data, name);
  const bytes = await readFile(file);
  await rm(file);
  expect(verify(server)).toBe(false);

  return async () => {
    await writeFile(file, bytes);
    expect(verify(server)).toBe(true);
  };
}

// Node 20 has no SQLite of its own.
const SWAP_CASE_OF_KEY = `
import json, sqlite3, sys
with sqlite3.connect(sys.argv[1], timeout=60) as catalog:
    [(id, wrapped)] = catalog.execute("SELECT id, wrapped FROM keys WHERE owner = ?", [json.dumps(sys.argv[2])])
    catalog.execute("UPDATE keys SET wrapped = ? WHERE id = ?", [wrapped.swapcase(), id])
`;

/** Spoils the key that encrypts a tenant's text. */
export async function damageTextKey(server: Server, tenant: string) {
  await settle(server.url);
  execFileSync("python3", ["-c", SWAP_CASE_OF_KEY, join(server.data, "catalog.db"), tenant]);
}
