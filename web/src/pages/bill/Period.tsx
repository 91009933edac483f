import { Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { wholeDays } from "@/lib/calendar";

/** What a statement covers, written in the zone that its days and months are in. */
export function Period({ period }: { period: Schemas["BillPeriod"] }) {
  return (
    <Text c="dimmed" fz="xs">
      Period: {nameOf(period)} · time zone {period.time_zone}
    </Text>
  );
}

function nameOf({ since, until, time_zone: timeZone }: Schemas["BillPeriod"]) {
  const format = new Intl.DateTimeFormat("en-US", {
    dateStyle: "medium",
    timeStyle: "short",
    hourCycle: "h23",
    timeZone,
  });
  const [from, to] = [since, until].map((time) => time && format.format(new Date(time)));
  if (since && until) return wholeDays(Date.parse(since), Date.parse(until), timeZone) ?? `${from} – ${to}`;
  if (since) return `since ${from}`;
  return until ? `before ${to}` : "all time";
}
