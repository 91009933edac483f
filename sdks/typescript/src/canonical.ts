// The form in which the server compares text. `sdks/prompt-hashes.json` holds both to the same results.

const MAX_LAYERS = 4; // of JSON inside a string inside JSON
const MAX_DEPTH = 127;

// `\s` is not quite Unicode's White_Space.
const ODD_SPACES = /\p{White_Space}{2,}|[^\P{White_Space} ]/gu;
const NOT_SPACE = /\P{White_Space}/u;
const OPENING = /\{(?=\p{White_Space}*")|\[(?=\p{White_Space}*\{)/gu;
const GAP = /[ \t\n\r]*/y;
const SCALAR = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
// A piece of a valid string. A surrogate is valid only in a pair.
const STRING_PIECE =
  /[ !#-[\]-\uffff]+|\\["\\/bfnrt]|\\u(?:[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|(?![dD][89a-fA-F])[\da-fA-F]{4})/y;

/** NFC, with each JSON object compact and sorted, each run of whitespace one space, and none at either end. */
export function canonical(text: string, layer = 0): string {
  const start = text.search(NOT_SPACE);
  if (start < 0) return "";
  const sorted = layer < MAX_LAYERS ? sortJson(text.slice(start), layer) : text.slice(start);
  const spaced = sorted.normalize("NFC").replace(ODD_SPACES, " ");
  return spaced.endsWith(" ") ? spaced.slice(0, -1) : spaced;
}

export function isBlank(text: string): boolean {
  return !NOT_SPACE.test(text);
}

/** Rewrites the text if it is JSON, and otherwise each object, or array of objects, inside it. */
function sortJson(text: string, layer: number): string {
  let [sorted, copied, at] = ["", 0, 0];
  for (;;) {
    OPENING.lastIndex = at;
    const start = at === 0 && /^[{[]/.test(text) ? 0 : OPENING.exec(text)?.index;
    if (start === undefined) return sorted + text.slice(copied);
    const reader = new Reader(text, start, layer);
    try {
      sorted += text.slice(copied, start) + reader.value(0);
      copied = reader.at;
    } catch (error) {
      if (error !== NOT_JSON) throw error;
    }
    at = Math.max(reader.at, start + 1);
  }
}

const NOT_JSON = new Error("not JSON");

/** Reads JSON into its canonical form. `JSON.parse` rounds large integers, and cannot stop inside a text. */
class Reader {
  constructor(
    private readonly text: string,
    public at: number,
    private readonly layer: number,
  ) {}

  value(depth: number): string {
    const first = this.peek();
    if (first === '"') return this.quoted(this.string());
    if (first !== "{" && first !== "[") return this.scalar();
    if (depth === MAX_DEPTH) throw NOT_JSON;
    this.at++;
    if (first === "[") {
      const values: string[] = [];
      while (this.hasMore("]", values.length > 0)) values.push(this.value(depth + 1));
      return `[${values.join(",")}]`;
    }
    const entries = new Map<string, string>();
    while (this.hasMore("}", entries.size > 0)) {
      const key = this.string();
      this.expect(":");
      entries.set(key, this.value(depth + 1));
    }
    // By code point, where `sort` goes by UTF-16 unit.
    const ordered = [...entries].sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
    return `{${ordered.map(([key, value]) => `${this.quoted(key)}:${value}`).join(",")}}`;
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const taken = pattern.exec(this.text)?.[0] ?? "";
    this.at += taken.length;
    return taken;
  }

  private peek(): string | undefined {
    this.take(GAP);
    return this.text[this.at];
  }

  private expect(mark: string): void {
    if (this.peek() !== mark) throw NOT_JSON;
    this.at++;
  }

  private hasMore(closing: string, needsComma: boolean): boolean {
    const isClosed = this.peek() === closing;
    if (isClosed || needsComma) this.expect(isClosed ? closing : ",");
    return !isClosed;
  }

  private string(): string {
    this.expect('"');
    const start = this.at - 1;
    while (this.take(STRING_PIECE));
    if (this.text[this.at] === '"') return JSON.parse(this.text.slice(start, ++this.at)) as string;
    // The server reads the four places of an escape before it finds fault with them.
    if (this.text.startsWith("\\u", this.at)) this.at += 5;
    throw NOT_JSON;
  }

  private quoted(text: string): string {
    return JSON.stringify(canonical(text, this.layer + 1));
  }

  private scalar(): string {
    const written = this.take(SCALAR);
    if (/^[tfn]/.test(written)) return written;
    if (/^-?\d{1,20}$/.test(written) && BigInt(written) >= -(2n ** 63n) && BigInt(written) < 2n ** 64n) return written;
    if (!written || !Number.isFinite(Number(written))) throw NOT_JSON;
    return (written.startsWith("-") ? "-" : "") + withoutExponent(Math.abs(Number(written)));
  }
}

function withoutExponent(number: number): string {
  const [mantissa = "", exponent] = String(number).split("e");
  if (exponent === undefined) return mantissa;
  const [digits, power] = [mantissa.replace(".", ""), Number(exponent)];
  return power > 0 ? digits.padEnd(power + 1, "0") : `0.${"0".repeat(-power - 1)}${digits}`;
}
