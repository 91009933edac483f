import { Button, Group, Popover, Select, Stack, Text, TextInput } from "@mantine/core";
import { Clock } from "lucide-react";
import { useState } from "react";
import { dates, moment, stretch } from "@/lib/format";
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

/** When a day begins in the browser's zone. A month or a day out of its range carries over. */
const midnight = (year: number, month: number, day = 1) => new Date(year, month, day).toISOString();

function calendarAt(now: Date): Record<string, Range> {
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  return {
    Today: { since: midnight(year, month, day), until: midnight(year, month, day + 1) },
    Yesterday: { since: midnight(year, month, day - 1), until: midnight(year, month, day) },
    "This month": { since: midnight(year, month), until: midnight(year, month + 1) },
    "Last month": { since: midnight(year, month - 1), until: midnight(year, month) },
  };
}

/** The stretch of time: one that ends now, a day or month of the calendar, or any dates. */
export function TimeRange() {
  const [{ since, until }, change] = useView();
  const [isChoosing, setChoosing] = useState(false);
  const calendar = calendarAt(new Date());
  const ranges = { ...ROLLING, ...calendar };
  const preset = Object.entries(ranges).find(([, range]) => range.since === since && range.until === until)?.[0];
  const name = preset ?? nameOf({ since, until });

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
              { group: "Calendar", items: [...Object.keys(calendar), CHOOSE] },
            ]}
            value={name}
            onChange={(chosen) => (chosen === CHOOSE ? setChoosing(true) : choose(ranges[chosen ?? ""]))}
          />
        </div>
      </Popover.Target>
      <Popover.Dropdown role="dialog" aria-label="Dates">
        <Dates onChoose={choose} />
      </Popover.Dropdown>
    </Popover>
  );
}

function nameOf({ since, until }: Range) {
  const [from, to] = [dateOf(since), dateOf(until)];
  if (from === undefined || to === undefined || from >= to) {
    return `${from ? moment(from) : (since ?? "Start")} – ${to ? moment(to) : (until ?? "now")}`;
  }
  const isMidnight = (time: number) => new Date(time).setHours(0, 0, 0, 0) === time;
  return isMidnight(from) && isMidnight(to) ? dates(from, to - 1) : stretch(from, to);
}

/** A time's day in the browser's zone, as a date input writes it. */
const inputOf = (time: number) =>
  new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

function Dates({ onChoose }: { onChoose: (range: Range) => void }) {
  const [now] = useState(Date.now);
  const { since = now, until = now } = periodOf(useWhere(), now);
  const [from, setFrom] = useState(inputOf(since));
  const [to, setTo] = useState(inputOf(until - 1));
  const isBackwards = !!to && to < from;

  function apply() {
    const end = new Date(`${to}T00:00`);
    end.setDate(end.getDate() + 1);
    onChoose({ since: new Date(`${from}T00:00`).toISOString(), until: end.toISOString() });
  }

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
          {isBackwards
            ? "The last day is before the first."
            : `Both days count, in the time zone ${Intl.DateTimeFormat().resolvedOptions().timeZone}.`}
        </Text>
        <Button type="submit" size="xs" disabled={isBackwards}>
          Apply
        </Button>
      </Stack>
    </form>
  );
}
