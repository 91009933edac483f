import type { Schemas } from "@/api/client";
import { count, plural } from "@/lib/format";
import { LeftOut } from "@/ui/LeftOut";

/** Says so if a bill by source read only some of its traces' prompts. */
export function InferredSources({ bill }: { bill?: Schemas["Bill"] }) {
  const read = bill?.sources_inferred_from;
  const traces = bill?.total.traces ?? 0;
  if (read == null || read >= traces) return null;
  return (
    <LeftOut>
      The sources’ shares are estimates: pasted documents and instructions were told apart in {count(read)} of{" "}
      {plural(traces, "trace")}.
    </LeftOut>
  );
}
