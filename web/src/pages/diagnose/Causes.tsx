import type { Schemas } from "@/api/client";
import { Cause } from "./Cause";
import { Equals } from "./Equals";

type AnyCause = Schemas["Cause"];
type Entry = { cause: AnyCause; rank: number } | { equals: [AnyCause, ...AnyCause[]] };

/** A change of judge has no share either, but it is a known fact and no suspect. */
const isEqual = ({ share, kind }: AnyCause) => share == null && kind !== "judge";

/** Two metrics may each have their own set of equals, and the data do tell the sets apart. */
const isSameSet = (a: AnyCause, b: AnyCause) =>
  a.metric === b.metric && a.next === b.next && a.evidence?.candidate === b.evidence?.candidate;

function entriesOf(causes: AnyCause[]): Entry[] {
  const entries: Entry[] = [];
  let rank = 0;
  for (const cause of causes) {
    const last = entries.at(-1);
    if (!isEqual(cause)) entries.push({ cause, rank: ++rank });
    else if (last && "equals" in last && isSameSet(last.equals[0], cause)) last.equals.push(cause);
    else entries.push({ equals: [cause] });
  }
  return entries;
}

/** The causes in the server's order. `cohort` is the filters of the candidate. */
export function Causes({ causes, cohort }: { causes: AnyCause[]; cohort: string[] }) {
  return entriesOf(causes).map((entry, index) =>
    "equals" in entry ? (
      <Equals key={index} causes={entry.equals} cohort={cohort} />
    ) : (
      <Cause key={index} {...entry} cohort={cohort} />
    ),
  );
}
