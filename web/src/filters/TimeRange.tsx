import { Button, Group, Popover, Select, Stack, Text, TextInput } from "@mantine/core";
import { Clock } from "lucide-react";
import { useState } from "react";
import { useIdentity } from "@/api/hooks";
import { boundsOf, dayAt, momentOf, wholeDays, DAY, type Unit } from "@/lib/calendar";
import { moment, stretch } from "@/lib/format";
import { dateOf, periodOf } from "@/lib/period";
import { useView, useWhere, type View } from "@/lib/view";

type Range = Pick<View, "since" | "until">;

const CHOOSE = "Choose dates…";

const ROLLING: Record<string, Range> = {
  "Last 15 minutes": { since: "15m" },
  "Last hour": { since: "1h" },
  "Last 6 hours": { since: "6h" },
  "Last 24 hours": { since: "24h" },
  "Last 7 days": { since: "7d" },
  "Last 30 days": { since: "30d" },
  "All time": {},
};

const rangeOf = (since: number, until: number): Range => ({
  since: new Date(since).toISOString(),
  until: new Date(until).toISOString(),
});

/** Days and months are the project's, so that they agree with the bill's. */
function calendarAt(now: Date, zone: string): Record<string, Range> {
  function range(unit: Unit, which: "this" | "last") {
    const { since, until } = boundsOf(unit, which, now.getTime(), zone)!;
    return rangeOf(since, until);
  }
  return {
    Today: range("day", "this"),
    Yesterday: range("day", "last"),
    "This month": range("month", "this"),
    "Last month": range("month", "last"),
  };
}

/** The stretch of time: one that ends now, a day or month of the calendar, or any dates. */
export function TimeRange() {
  const [{ since, until }, change] = useView();
  const [isChoosing, setChoosing] = useState(false);
  const zone = useIdentity().data?.time_zone ?? "UTC";
  const calendar = calendarAt(new Date(), zone);
  const ranges = { ...ROLLING, ...calendar };
  const preset = Object.entries(ranges).find(([, range]) => range.since === since && range.until === until)?.[0];
  const name = preset ?? nameOf({ since, until }, zone);

  function choose(range: Range | undefined) {
    setChoosing(false);
    if (range) change({ since: range.since, until: range.until });
  }

  return (
    <Popover
      opened={isChoosing}
      onDismiss={() => setChoosing(false)}
      position="bottom-end"
      shadow="md"
      trapFocus
      withRoles={false}
    >
      <Popover.Target>
        <div>
          <Select
            aria-label="Time"
            w={preset ? 165 : 290}
            maxDropdownHeight={480}
            leftSection={<Clock />}
            data={[
              ...(preset ? [] : [name]),
              ...Object.keys(ROLLING),
              { group: `Calendar, in ${zone}`, items: [...Object.keys(calendar), CHOOSE] },
            ]}
            value={name}
            onChange={(chosen) => (chosen === CHOOSE ? setChoosing(true) : choose(ranges[chosen ?? ""]))}
          />
        </div>
      </Popover.Target>
      <Popover.Dropdown role="dialog" aria-label="Dates">
        <Dates zone={zone} onChoose={choose} />
      </Popover.Dropdown>
    </Popover>
  );
}

function nameOf({ since, until }: Range, zone: string) {
  const [from, to] = [dateOf(since), dateOf(until)];
  if (from === undefined || to === undefined || from >= to) {
    return `${from ? moment(from) : (since ?? "Start")} – ${to ? moment(to) : (until ?? "now")}`;
  }
  return wholeDays(from, to, zone) ?? stretch(from, to);
}

/** A time's day, as a date input writes it. */
const inputOf = (time: number, zone: string) => new Date(dayAt(time, zone)).toISOString().slice(0, 10);

function Dates({ zone, onChoose }: { zone: string; onChoose: (range: Range) => void }) {
  const [now] = useState(Date.now);
  const { since = now, until = now } = periodOf(useWhere(), now);
  const [from, setFrom] = useState(inputOf(since, zone));
  const [to, setTo] = useState(inputOf(until - 1, zone));
  const isBackwards = !!to && to < from;

  const apply = () => onChoose(rangeOf(momentOf(Date.parse(from), zone), momentOf(Date.parse(to) + DAY, zone)));

  // The server's times are nanoseconds in 64 bits.
  const input = { type: "date", min: "1970-01-01", max: "2200-12-31", required: true, withAsterisk: false };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        apply();
      }}
    >
      <Stack gap="xs">
        <Group gap={8} grow>
          <TextInput {...input} label="From" value={from} onChange={({ target }) => setFrom(target.value)} />
          <TextInput {...input} label="To" value={to} onChange={({ target }) => setTo(target.value)} />
        </Group>
        <Text fz="xs" c={isBackwards ? "var(--bad)" : "dimmed"} role="status">
          {isBackwards ? "The last day is before the first." : `Both days count, in the project’s time zone, ${zone}.`}
        </Text>
        <Button type="submit" size="xs" disabled={isBackwards}>
          Apply
        </Button>
      </Stack>
    </form>
  );
}
