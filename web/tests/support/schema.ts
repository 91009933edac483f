import openapiTS, { astToString } from "openapi-typescript";

export const SCHEMA_FILE = new URL("../../src/api/schema.ts", import.meta.url);

/** The types of a running server's API. */
export async function schemaOf(url: string): Promise<string> {
  const document = await (await fetch(`${url}/api/v1/openapi.json`)).text();
  const types = astToString(await openapiTS(document, { defaultNonNullable: false, emptyObjectsUnknown: true }));
  return `// Generated from the OpenAPI document by \`npm run types\`.\n\n${types}`;
}
