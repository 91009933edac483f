import { useDebouncedValue } from "@mantine/hooks";
import { api, problemOf, read } from "@/api/client";
import { useFields } from "@/api/hooks";
import { plural } from "@/lib/format";
import { ambiguityOf } from "@/lib/numbers";

const FILTER = /^\s*([^=!<>]*?)\s*(?:(!=|<=|>=|=|<|>)\s*(.*))?$/;

const NUMERIC = ["integer", "float", "decimal"];
const MOST_FIELDS = 60;

interface Completion {
  text: string;
  note: string;
  /** False for a field, which still needs its value. */
  isWhole: boolean;
}

/** The server is the judge of a filter: one that it cannot read makes this request fail, with the reason. */
export const checkOf = (filter: string) =>
  api.queryOptions("get", "/api/v1/traces", read({ where: [filter], limit: 0 }));

interface Completions {
  completions: Completion[];
  /** Whether others fit too. */
  more: boolean;
  problem?: string;
  /** The server would read its number, but perhaps not as it was meant. */
  isAmbiguous: boolean;
}

/** The fields or values that fit a half-typed filter, and what is wrong with it. */
export function useCompletions(typed: string, isActive: boolean): Completions {
  const [settled] = useDebouncedValue(typed, 200);
  const [, field = "", operator, value = ""] = FILTER.exec(typed) ?? [];
  const isSettled = isActive && settled === typed;

  const fields = useFields().data?.fields ?? [];
  const isText = fields.some(({ name, kind }) => name === field && kind === "text");
  const values = api.useQuery("get", "/api/v1/fields/values", read({ field, containing: value, limit: 20 }), {
    enabled: isSettled && isText && !!operator,
  });
  const isNumeric = fields.some(({ name, kind }) => name === field && NUMERIC.includes(kind));
  const ambiguity = isNumeric ? ambiguityOf(value.replace(/^\$/, "")) : undefined;
  const check = api.useQuery("get", "/api/v1/traces", read({ where: [typed], limit: 0 }), {
    enabled: isSettled && !!operator && !!value && !ambiguity,
  });
  const checked = { problem: check.error ? problemOf(check.error).error : ambiguity, isAmbiguous: !!ambiguity };

  if (!operator) {
    const fitting = fields.filter(({ name }) => name.includes(field.toLowerCase()));
    const completions = fitting
      .toSorted((a, b) => Number(b.name.startsWith(field)) - Number(a.name.startsWith(field)))
      .slice(0, MOST_FIELDS)
      .map(({ name, kind, meaning }) => ({
        text: name + operatorOf(name, kind),
        note: meaning.replaceAll("`", ""),
        isWhole: false,
      }));
    return { completions, more: fitting.length > MOST_FIELDS, ...checked };
  }
  const isBoolean = fields.some(({ name, kind }) => name === field && kind === "boolean");
  const options = isBoolean
    ? ["true", "false"].filter((word) => word.startsWith(value)).map((word) => ({ value: word, note: "" }))
    : (values.data?.values ?? []).map(({ value, traces }) => ({ value, note: plural(traces, "trace") }));
  return {
    completions: options.map(({ value, note }) => ({ text: field + operator + value, note, isWhole: true })),
    more: !!values.data?.more,
    ...checked,
  };
}

/** The comparison that is most often meant. */
function operatorOf(name: string, kind: string) {
  if (name.startsWith("score.")) return "<";
  return NUMERIC.includes(kind) ? ">" : "=";
}
