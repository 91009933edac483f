// Reads enough of a filter to complete it and to check its numbers. The server's parser has the last word.

const CONDITION = /^\s*([^=!<>]*?)\s*(?:(!=|<=|>=|=|<|>)\s*(.*))?$/;
const LIST_OPENING = /^\s*([^\s=!<>(]+)\s+in\s*\(/i;
const ALTERNATIVES_OPENING = /^\s*\(/;
const QUOTED = /"(?:\\.|[^"\\])*"?/g;
const NEEDS_QUOTES = /[,"()=<>|]|\sor(\s|$)|^[\s'“‘]|[\s*]$/i;
const IN_QUOTES = /^["'“‘].*["'”’]$/s;
/** Within quotes or brackets, nothing begins another filter. An apostrophe within a word opens no quote. */
const ENCLOSED = /"(?:\\.|[^"\\])*"?|“[^”]*”?|(?<=[=\s])'[^']*'?/g;
const BRACKETED = /\([^()]*\)?/g;
/** What stands between two filters. After `or` comes an alternative, which needs brackets. */
const BETWEEN =
  /(?<=[^\s=!<>])(?<!\sor)(?:\s*(?:[,;]|&&)\s*|\s+(?:and\s+)?)(?=[a-z_][\w.[\]-]*(?:\s*(?:!=|[=<>])|\s+in\s*\()|\(_*=)/gi;

interface Condition {
  field: string;
  operator?: string;
  value: string;
}

interface Filter {
  form: "single" | "list" | "alternatives";
  /** Whether it has a bracket that is still to be closed. */
  isOpen: boolean;
  /** The conditions before the last. */
  earlier: Condition[];
  last: Condition;
  /** All that was typed before the last condition, or before a list's last value. */
  before: string;
}

/** The parts of `cost_usd>0.01`, `release in (a, b)` or `(a=1 or b=2)`, or as many as have been typed. */
export function readFilter(typed: string): Filter {
  const list = LIST_OPENING.exec(typed);
  const opening = (list ?? ALTERNATIVES_OPENING.exec(typed))?.[0];
  if (!opening) return { form: "single", isOpen: false, earlier: [], last: conditionOf(typed), before: "" };

  // A separator or a bracket within quotes is part of a value.
  const masked = typed.replace(QUOTED, (text) => "_".repeat(text.length));
  const closing = masked.search(/\)\s*$/);
  const read = (text: string) => {
    const condition = list?.[1] ? { field: list[1], operator: "=", value: text } : conditionOf(text);
    return { ...condition, value: unquoted(condition.value) };
  };

  const earlier = [];
  let start = opening.length;
  for (const { 0: separator, index } of masked.matchAll(list ? /,\s*/g : / or +/gi)) {
    earlier.push(read(typed.slice(start, index)));
    start = index + separator.length;
  }
  return {
    form: list ? "list" : "alternatives",
    isOpen: closing < 0,
    earlier,
    last: read(typed.slice(start, closing < 0 ? undefined : closing)),
    before: typed.slice(0, start),
  };
}

/** The filters in a text such as `tenant=acme error=true`. */
export function splitFilters(typed: string): string[] {
  const masked = typed
    .replace(ENCLOSED, (text) => `"`.repeat(text.length))
    .replace(
      BRACKETED,
      (text) =>
        `(${text
          .slice(1)
          .replace(/[^=<>]/g, "_")
          .replace(/[<>]/g, "=")}`,
    );
  const parts = [];
  let start = 0;
  for (const { 0: between, index } of masked.matchAll(BETWEEN)) {
    parts.push(typed.slice(start, index));
    start = index + between.length;
  }
  return [...parts, typed.slice(start)].map((part) => part.trim());
}

/** How to write `tenant=a,b` or `tenant=a or b` if several values were meant. */
export function asList({ field, operator, value }: Condition): string | undefined {
  const values = value.replace(/^[([]|[)\]]$/g, "").match(/"(?:\\.|[^"\\])*"|(?:(?!\sor\s)[^,|"])+|\sor\s/gi) ?? [];
  const each = values.filter((one) => one.trim() && !/^\sor\s$/i.test(one)).map(unquoted);
  if (each.length < 2 || !/[,|]|\sor\s/i.test(value) || value.includes("=")) return undefined;
  if (operator === "!=") return each.map((one) => `${field}!=${quoted(one)}`).join(" ");
  return operator === "=" ? `${field} in (${each.map(quoted).join(", ")})` : undefined;
}

/** The filter that finds just this value, whatever it holds. */
export function filterOn(field: string, value: string) {
  // Within a list, the server would also find such a value without its quotes.
  if (IN_QUOTES.test(value)) return `${field}=${JSON.stringify(value)}`;
  return quoted(value) === value ? `${field}=${value}` : `${field} in (${quoted(value)})`;
}

/** A value as it is written within brackets. */
export const quoted = (value: string) => (NEEDS_QUOTES.test(value) ? JSON.stringify(value) : value);

/** The closing quotation mark may be still to come. */
export const unquoted = (value: string) =>
  value.trim().replace(/^"(.*?)"?$/, (_, inner: string) => inner.replace(/\\(["\\])/g, "$1"));

function conditionOf(text: string): Condition {
  const [, field = "", operator, value = ""] = CONDITION.exec(text) ?? [];
  return { field, operator, value };
}
