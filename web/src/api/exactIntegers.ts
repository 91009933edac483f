// A user's values, in attributes, tool calls and the rows of a query, may be integers that a double cannot hold.

declare global {
  interface JSON {
    rawJSON(text: string): object;
  }
}

/** An integer beyond 2^53. It counts as the nearest double, and is written with all of its digits. */
class BigInteger extends Number {
  constructor(private readonly digits: string) {
    super(digits);
  }

  override toString() {
    return this.digits;
  }

  toJSON() {
    return JSON.rawJSON(this.digits);
  }
}

function revive(_key: string, value: unknown, { source = "" } = {}) {
  const isRounded = typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source);
  return isRounded ? new BigInteger(source) : value;
}

/** A reviver is slow, so it runs only on text that may need it. */
export const parseExactly = (text: string): unknown =>
  JSON.parse(text, /[:,[]\s*-?\d{16}/.test(text) ? revive : undefined);

/** The same reply, whose `json` keeps every integer exact. */
export function withExactIntegers(response: Response): Response {
  if (!response.ok || !response.headers.get("Content-Type")?.startsWith("application/json")) return response;
  const exact = new Response(response.body, response);
  // openapi-fetch calls `json` only if this header is there.
  if (!exact.headers.has("Content-Length")) exact.headers.set("Content-Length", "unknown");
  exact.json = async () => parseExactly(await exact.text());
  return exact;
}
