import { readFile } from "node:fs/promises";
import { SCHEMA_FILE, schemaOf } from "./support/schema";
import { expect, test } from "./support/test";

test("the API's types are those of the server", async ({ server }) => {
  expect(await readFile(SCHEMA_FILE, "utf8"), "`npm run types` writes them again").toBe(await schemaOf(server));
});
