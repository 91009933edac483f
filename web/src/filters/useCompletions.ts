import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { api, problemOf, read } from "@/api/client";
import { useFields } from "@/api/hooks";
import { plural } from "@/lib/format";
import { ambiguityOf } from "@/lib/numbers";
import { checkOf } from "./check";
import { asList, filterOn, quoted, readFilter, splitFilters, unquoted } from "./conditions";

const NUMERIC = ["integer", "float", "decimal"];
const MOST_FIELDS = 60;

interface Completion {
  /** All that the box holds once it is chosen. */
  text: string;
  label: string;
  note: string;
  /** A field still needs its value, and a value within brackets may be followed by others. */
  completes: "field" | "value" | "filter";
}

interface Completions {
  /** What was typed, with the closing bracket if it lacks only that. */
  filter: string;
  completions: Completion[];
  /** Whether a completion mends the problem. */
  offersList?: boolean;
  /** Whether others fit too. */
  more: boolean;
  problem?: string;
  /** The server would read its number, but perhaps not as it was meant. */
  isAmbiguous: boolean;
}

/** The fields or values that fit the end of a half-typed filter, and what is wrong with it. */
export function useCompletions(typed: string, isActive: boolean): Completions {
  const [settled] = useDebouncedValue(typed, 200);
  const isSettled = isActive && settled === typed;
  // Of several filters, the last is completed.
  const parts = splitFilters(typed);
  const start = typed.lastIndexOf(parts.at(-1) ?? "");
  const { form, isOpen, earlier, last, before: opening } = readFilter(typed.slice(start));
  const before = typed.slice(0, start) + opening;
  const { field, operator, value } = last;
  const isClosed = form !== "single" && !isOpen;
  const filter = isOpen && value ? `${typed.trimEnd()})` : typed;

  const fields = useFields().data?.fields ?? [];
  const kindOf = (field: string) => fields.find(({ name }) => name === field)?.kind ?? "";
  const containing = form === "single" ? unquoted(value) : value;
  const values = api.useQuery("get", "/api/v1/fields/values", read({ field, containing, limit: 20 }), {
    enabled: isSettled && kindOf(field) === "text" && !!operator && !isClosed,
  });
  const ambiguity = parts
    .map(readFilter)
    .flatMap((part) => [...part.earlier, part.last])
    .filter(({ field }) => NUMERIC.includes(kindOf(field)))
    .map(({ value }) => ambiguityOf(value.replace(/^\$/, "")))
    .find(Boolean);
  const check = useQuery({ ...checkOf(filter), enabled: isSettled && (isClosed || !!value) && !ambiguity });
  const checked = { filter, problem: check.error ? problemOf(check.error).error : ambiguity, isAmbiguous: !!ambiguity };

  if (isClosed) return { completions: [], more: false, ...checked };
  if (!operator) {
    const fitting = fields.filter(({ name }) => name.includes(field.toLowerCase()));
    const completions = fitting
      .toSorted((a, b) => Number(b.name.startsWith(field)) - Number(a.name.startsWith(field)))
      .slice(0, MOST_FIELDS)
      .map(({ name, kind, meaning }): Completion => {
        const label = name + operatorOf(name, kind);
        return { text: before + label, label, note: meaning.replaceAll("`", ""), completes: "field" };
      });
    return { completions, more: fitting.length > MOST_FIELDS, ...checked };
  }
  const options =
    kindOf(field) === "boolean"
      ? ["true", "false"].filter((word) => word.startsWith(value)).map((word) => ({ value: word, note: "" }))
      : (values.data?.values ?? []).map(({ value, traces }) => ({ value, note: plural(traces, "trace") }));
  const completions = options
    .filter(({ value }) => !earlier.some((one) => one.field === field && one.value === value))
    .map(({ value, note }): Completion => {
      const written = (form === "list" ? "" : field + operator) + quoted(value);
      const label = form === "single" && operator === "=" ? filterOn(field, value) : written;
      return { text: before + label, label, note, completes: isOpen ? "value" : "filter" };
    });
  // An attribute is not among the fields, and so has no kind.
  const list = form === "single" && ["text", ""].includes(kindOf(field)) && asList(last);
  if (list) {
    const note = operator === "=" ? "any of these" : "none of these";
    completions.push({ text: before + list, label: list, note, completes: "filter" });
  }
  return { completions, offersList: !!list, more: !!values.data?.more, ...checked };
}

/** The comparison that is most often meant. */
function operatorOf(name: string, kind: string) {
  if (name.startsWith("score.")) return "<";
  return NUMERIC.includes(kind) ? ">" : "=";
}
