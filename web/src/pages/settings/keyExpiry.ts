import type { Schemas } from "@/api/client";
import { day } from "@/lib/format";

const DAY_MS = 86_400_000;

/** In days. */
export const LIFETIMES = [
  { value: "0", label: "Never" },
  { value: "1", label: "In a day" },
  { value: "7", label: "In 7 days" },
  { value: "30", label: "In 30 days" },
  { value: "90", label: "In 90 days" },
  { value: "365", label: "In a year" },
];

/** It counts from the minute, so that a form that is sent twice makes one request and one key. */
export function expiryAfter(days: number) {
  return days ? new Date(new Date().setSeconds(0, 0) + days * DAY_MS).toISOString() : undefined;
}

export const isExpired = ({ expires_time: time }: Schemas["ApiKey"]) => !!time && Date.parse(time) <= Date.now();

export const dateOf = (time: string) => `${day(time)}, ${new Date(time).getFullYear()}`;
