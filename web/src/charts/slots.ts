// The time axis of a measured metric.

import type { Schemas } from "@/api/client";
import { clock, day, moment, stretch } from "@/lib/format";

const DAY = 86_400_000;
const MOST_EMPTY = 1100;

export interface Slot {
  since: number;
  until: number;
  rows: Schemas["MeasuredRow"][];
}

/** The server's steps, and empty ones where it has no row, from `since` to `until`. */
export function slotsOf(rows: Schemas["MeasuredRow"][], since: number | undefined, until: number): Slot[] {
  const known = [...Map.groupBy(rows, (row) => row.since).values()].map((rows) => ({
    since: Date.parse(rows[0]?.since ?? ""),
    until: Date.parse(rows[0]?.until ?? ""),
    rows,
  }));
  const [first] = known;
  const last = known.at(-1);
  if (!first || !last) return [];

  // Days and months differ in length, so an empty one's ends are only about right.
  const length = first.until - first.since;
  const empty = (start: number, count: number) =>
    Array.from({ length: Math.min(count, MOST_EMPTY) }, (_, index) => ({
      since: start + index * length,
      until: start + (index + 1) * length,
      rows: [],
    }));
  const before = Math.min(MOST_EMPTY, Math.round((first.since - (since ?? first.since)) / length));
  return [
    ...empty(first.since - before * length, before),
    ...known.flatMap((slot, index) => {
      const gap = (known[index + 1]?.since ?? slot.until) - slot.until;
      return [slot, ...empty(slot.until, Math.round(gap / length))];
    }),
    ...empty(last.until, Math.ceil((until - last.until) / length)),
  ];
}

/** What the axis, and the tip, call each slot. */
export function namesOf(slots: Slot[]) {
  const whole = (slots.at(-1)?.until ?? 0) - (slots[0]?.since ?? 0);
  return slots.map(({ since, until }) => {
    // The project's day may begin on the evening before in the browser's zone, but its noon is on the same date.
    const isDays = until - since > 0.9 * DAY;
    const tick = isDays ? day(since + DAY / 2) : whole > 2 * DAY ? moment(since) : clock(since);
    return { tick, title: stretch(since, until) };
  });
}
