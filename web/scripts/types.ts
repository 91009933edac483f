import { writeFile } from "node:fs/promises";
import { SCHEMA_FILE, schemaOf } from "../tests/support/schema";
import { startServer } from "../tests/support/server";

const server = await startServer("serve");
try {
  await writeFile(SCHEMA_FILE, await schemaOf(server.url));
} finally {
  await server.stop();
}
