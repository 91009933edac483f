import { money, plural } from "@/lib/format";

interface Priced {
  cost_usd?: string | null;
  unpriced_calls?: number;
  estimated_calls?: number;
}

/** An unknown price is never shown as zero: a sum that lacks some has a plus, and an estimate a tilde. */
export function Cost({ of: { cost_usd, unpriced_calls = 0, estimated_calls = 0 } }: { of: Priced }) {
  if (unpriced_calls > 0 && !Number(cost_usd)) return <span className="muted">unpriced</span>;
  const notes = [
    cost_usd && `$${cost_usd}`,
    unpriced_calls > 0 && `plus ${plural(unpriced_calls, "unpriced call")}`,
    estimated_calls > 0 && "from estimated token counts",
  ];
  return (
    <span title={notes.filter(Boolean).join(", ")}>
      {estimated_calls > 0 && "~"}
      {money(cost_usd)}
      {unpriced_calls > 0 && "+"}
    </span>
  );
}
