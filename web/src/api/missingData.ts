// While some traces are set aside as damaged, the server marks each answer about traces.

import { notifyManager, type Query } from "@tanstack/react-query";
import { useEffect, useSyncExternalStore } from "react";
import { client, queryClient } from "./client";

const HEADER = "x-tellwhy-missing-data";
const RECHECK_MS = 10_000;

/** An answer, a refusal, or a list's pages. The API's schema does not list `missing_data`. */
type Answer = { missing_data?: { warning: string }; pages?: Answer[] } | null | undefined;

function warningOf(query: Query) {
  const answer = (query.state.error ?? query.state.data) as Answer;
  const pages = answer?.pages ?? [answer];
  return pages.find((page) => page?.missing_data)?.missing_data?.warning;
}

const cache = queryClient.getQueryCache();
const subscribe = (onChange: () => void) => cache.subscribe(notifyManager.batchCalls(onChange));
const shownWarning = () => cache.findAll({ type: "active" }).map(warningOf).find(Boolean);

/** The server's warning, for as long as an answer that came with it is on screen. */
export const useMissingData = () => useSyncExternalStore(subscribe, shownWarning);

/** Most answers are never asked for again, so without this they would stay incomplete after a repair. */
export function useRefreshAfterRepair() {
  const isMissing = useMissingData() !== undefined;
  useEffect(() => {
    if (!isMissing) return;
    // A check that fails leaves the warning up until the next one.
    const timer = setInterval(() => void refreshIfRepaired().catch(() => undefined), RECHECK_MS);
    return () => clearInterval(timer);
  }, [isMissing]);
}

async function refreshIfRepaired() {
  // Of the marked routes, this one reads no traces.
  const { response } = await client.GET("/api/v1/findings", { params: { query: { limit: 1 } } });
  if (!response.ok || response.headers.has(HEADER)) return;
  await queryClient.invalidateQueries({ predicate: (query) => !!warningOf(query) }, { cancelRefetch: false });
}
