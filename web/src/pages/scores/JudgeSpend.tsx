import type { Schemas } from "@/api/client";
import { count, plural } from "@/lib/format";
import { Cost } from "@/ui/Cost";
import { Stat } from "@/ui/Stats";

/** What tellwhy's own calls cost, and how those that gave no score failed. */
export function JudgeSpend({ of, note = "" }: { of: Schemas["JudgeBill"] | undefined; note?: string }) {
  const failures = Object.entries(of?.failures ?? {}).map(
    ([status, calls]) => `${count(calls)} ${status.replaceAll("_", " ")}`,
  );
  const notes = of && (
    <>
      {plural(of.calls, "call")} by tellwhy{note}
      {failures.length > 0 && <div style={{ color: "var(--bad)" }}>Failed: {failures.join(", ")}</div>}
    </>
  );
  return (
    <Stat label="Judge spend" note={notes}>
      <Cost of={of ?? {}} />
    </Stat>
  );
}
