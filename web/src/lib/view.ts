// All that a view remembers is in its address.

import { useNavigate, useSearch } from "@tanstack/react-router";

const LISTS = ["where", "baseline", "candidate"] as const;
const WORDS = [
  "since",
  "until",
  "search",
  "sort",
  "live",
  "by",
  "then",
  "score",
  "against",
  "compare",
  "template",
  "trace",
  "span",
  "spans",
  "tab",
  "sql",
  "who",
  "action",
  "contains",
  "page",
  "split",
  "version",
  "dataset",
  "prompt",
  "monitor",
  "scope",
] as const;

export type View = { [Key in (typeof LISTS)[number]]?: string[] } & { [Key in (typeof WORDS)[number]]?: string };

/** A list is a repeated parameter, as in the API. */
export function parseView(query: string): View {
  const params = new URLSearchParams(query);
  const view: View = {};
  for (const key of LISTS) if (params.has(key)) view[key] = params.getAll(key);
  for (const key of WORDS) if (params.get(key)) view[key] = params.get(key) ?? undefined;
  return view;
}

export function stringifyView(view: View): string {
  const pairs = Object.entries(view).flatMap(([key, value]) => [value || []].flat().map((one) => [key, one]));
  return pairs.length ? `?${new URLSearchParams(pairs).toString()}` : "";
}

export function useView() {
  const view: View = useSearch({ strict: false });
  const navigate = useNavigate();
  const change = (changes: View, { replace = false } = {}) =>
    void navigate({ to: ".", search: (old: View) => ({ ...old, ...changes }), replace, resetScroll: false });
  return [view, change] as const;
}

/** The part of a view that chooses traces, and that goes along to the next page. */
export const scopeOf = ({ where, since, until }: View, ...more: string[]): View => ({
  where: [...new Set([...(where ?? []), ...more])],
  since,
  until,
});

/** The view's scope as the API's filters. */
export function useWhere(): string[] {
  const [{ where = [], since, until }] = useView();
  return [...where, ...(since ? [`since=${since}`] : []), ...(until ? [`until=${until}`] : [])];
}
