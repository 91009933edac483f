// The stretch of time that filters choose, for what must draw or name it.

import { boundsOf, momentOf, projectZone, CALENDAR_UNITS } from "./calendar";

/** In milliseconds. An end that is open has none. */
export interface Period {
  since?: number;
  until?: number;
}

const UNITS: [RegExp, number][] = [
  [/^s(ec(ond)?s?)?$/, 1000],
  [/^m(in(ute)?s?)?$/, 60_000],
  [/^h(rs?|ours?)?$/, 3_600_000],
  [/^d(ays?)?$/, 86_400_000],
  [/^w(ks?|eeks?)?$/, 7 * 86_400_000],
  [/^mo(s|nths?)?$/, 30 * 86_400_000],
  [/^y(rs?|ears?)?$/, 365 * 86_400_000],
];

/** A date, read as the server reads it: in the project's zone unless it names another. */
export function dateOf(text: string | undefined): number | undefined {
  if (!text || !/^\d{4}[-/]/.test(text)) return undefined;
  const iso = text.replaceAll("/", "-").replace(" ", "T");
  const hasOffset = /T[\d:.]+[^\d:.]/.test(iso);
  const time = Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso);
  if (isNaN(time)) return undefined;
  return hasOffset ? time : momentOf(time, projectZone());
}

/** An age such as `7d` or `1h 30m`, in milliseconds. */
function ageOf(text: string): number | undefined {
  if (text === "now") return 0;
  let age: number | undefined;
  for (const [, amount, unit = ""] of text.matchAll(/([\d.]+)\s*([a-z]+)/g)) {
    const size = UNITS.find(([pattern]) => pattern.test(unit))?.[1];
    if (!size) return undefined;
    age = (age ?? 0) + Number(amount) * size;
  }
  return age;
}

export function periodOf(filters: string[], now: number): Period {
  const valuesOf = (field: string) =>
    filters.flatMap((filter) => new RegExp(`^\\s*${field}\\s*=(.+)`, "i").exec(filter)?.[1]?.trim() || []);
  const timesOf = (field: string) =>
    valuesOf(field).flatMap((value) => {
      const age = ageOf(value.toLowerCase());
      return dateOf(value) ?? (age === undefined ? [] : now - age);
    });
  const named = CALENDAR_UNITS.flatMap((unit) =>
    valuesOf(unit).flatMap((value) => boundsOf(unit, value, now, projectZone()) ?? []),
  );
  const starts = [...timesOf("since"), ...named.map(({ since }) => since)];
  const ends = [...timesOf("until"), ...named.map(({ until }) => until)];
  return {
    since: starts.length > 0 ? Math.max(...starts) : undefined,
    until: ends.length > 0 ? Math.min(...ends) : undefined,
  };
}
