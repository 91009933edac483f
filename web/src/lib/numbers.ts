// Numbers as people type them. None is guessed at, rounded or cut short.

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)$/;
const MAY_BE_THOUSANDS = /^([+-]?[1-9]\d{0,2})[,.](\d{3})$/;

/** `1,095` and `1.095` are each a thousand times as much in one country as in another. */
export function ambiguityOf(text: string): string | undefined {
  const [, whole, rest] = MAY_BE_THOUSANDS.exec(text.trim()) ?? [];
  if (!whole) return undefined;
  return `“${text.trim()}” is ambiguous: write ${whole}${rest} for the whole number, or ${whole}.${rest}0 for the fraction.`;
}

/** Why `Number(typed)` may not be what was meant, if it may not. */
export function numberProblem(typed: string): string | undefined {
  const text = typed.trim();
  const ambiguity = ambiguityOf(text);
  if (ambiguity) return ambiguity;
  if (/\d[,\s'’_]\d/.test(text)) {
    return `“${text}” has a separator: write the digits together, with a point before any fraction.`;
  }
  if (!DECIMAL.test(text)) return `“${text}” is not a number: write only digits, with a point before any fraction.`;
  if (Math.abs(Number(text)) > Number.MAX_SAFE_INTEGER) return `“${text}” is too large to be kept exactly.`;
  return undefined;
}

/** A number that is not below zero, or why it is none. A count is whole. An empty box has neither. */
export function readAmount(typed: string, kind: "number" | "count"): { value?: number; problem?: string } {
  const text = typed.trim();
  if (!text) return {};
  const problem = numberProblem(text);
  if (problem) return { problem };
  const value = Number(text);
  if (value < 0) return { problem: `“${text}” is below zero.` };
  if (kind === "count" && !Number.isInteger(value)) return { problem: `“${text}” is not a whole number.` };
  return { value };
}

/** Whether text that may be a word or a number was meant as a number. */
export const beginsAsNumber = (text: string) => /^\s*[+−-]?\s*[.,]?\p{Nd}/u.test(text);
