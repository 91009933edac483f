// The project's calendar. A day is written as the moment at which it begins in UTC, so that `Date.UTC` can count days.

import { queryClient, type Schemas } from "@/api/client";

export const DAY = 86_400_000;

/** The zone in which the server begins the project's days. No page is drawn before the identity has come. */
export function projectZone() {
  const replies = queryClient.getQueriesData<Schemas["Identity"]>({ queryKey: ["get", "/api/v1/whoami"] });
  return replies.find(([, identity]) => identity)?.[1]?.time_zone ?? "UTC";
}

/** How far the zone's clocks are ahead of UTC at a moment, in milliseconds. */
function offsetAt(time: number, timeZone: string) {
  const written = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }).format(time);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(written) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** The day that a moment is in. */
export const dayAt = (time: number, zone: string) => Math.floor((time + offsetAt(time, zone)) / DAY) * DAY;

/** When the zone's clocks show what UTC's do at `clock`. Like the server, it takes the first of two such moments. */
export function momentOf(clock: number, zone: string) {
  const [before, after] = [clock - DAY, clock + DAY].map((time) => clock - offsetAt(time, zone)) as [number, number];
  return [before, after].find((time) => time + offsetAt(time, zone) === clock) ?? before;
}

export const CALENDAR_UNITS = ["day", "week", "month"] as const;
export type Unit = (typeof CALENDAR_UNITS)[number];

/** The first day of the day, week or month that has `day`, or of one that is `later` by so many. */
function firstDay(unit: Unit, day: number, later: number) {
  const date = new Date(day);
  if (unit === "month") return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + later);
  return unit === "day" ? day + later * DAY : day + (7 * later - ((date.getUTCDay() + 6) % 7)) * DAY;
}

/** The moments between which a filter such as `month=2026-05`, `week=2026-W22` or `day=last` finds traces. */
export function boundsOf(unit: Unit, written: string, now: number, zone: string) {
  const today = dayAt(now, zone);
  const [, year, week] = /^(\d{4})-w(\d+)$/i.exec(written) ?? [];
  let day = Date.parse(written.replaceAll("/", "-"));
  // The first week of a year is the one with January 4.
  if (week) day = firstDay("week", Date.UTC(Number(year), 0, 4), Number(week) - 1);
  if (/^(this|today)$/i.test(written)) day = today;
  if (/^(last|yesterday)$/i.test(written)) day = firstDay(unit, today, -1);
  if (isNaN(day)) return undefined;
  return { since: momentOf(firstDay(unit, day, 0), zone), until: momentOf(firstDay(unit, day, 1), zone) };
}

const days = new Intl.DateTimeFormat("en-US", { dateStyle: "medium", timeZone: "UTC" });

/** A stretch of whole days as in "Dec 1 – 31, 2026". It is undefined if either end is not a midnight in the zone. */
export function wholeDays(since: number, until: number, zone: string) {
  const isMidnight = (time: number) => momentOf(dayAt(time, zone), zone) === time;
  if (since >= until || !isMidnight(since) || !isMidnight(until)) return undefined;
  return days.formatRange(dayAt(since, zone), dayAt(until - 1, zone));
}
