import { useEffect, useRef } from "react";
import { queryClient } from "@/api/client";
import { useSeries } from "@/api/hooks";
import { useView, useWhere } from "@/lib/view";

/** For a page that has nothing to show: asks for it again whenever its filters come to have more traces. */
export function useRefreshOnNewTraces() {
  const [{ search }] = useView();
  // A search is slow and is audited, so it is the count that is polled.
  const series = useSeries(useWhere(), search ? 10_000 : 3000).data;
  const traces = series && (series.total?.traces ?? 0);
  // Without a search, even the first count may be news: the empty answer may be older than it.
  const seen = useRef(search ? undefined : 0);

  useEffect(() => {
    if (traces === undefined) return;
    if (traces > (seen.current ?? traces)) void queryClient.invalidateQueries({}, { cancelRefetch: false });
    seen.current = traces;
  }, [traces]);
}
