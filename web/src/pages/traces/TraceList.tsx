import { Center } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useMemo, useRef } from "react";
import { api, problemOf, read, type Schemas } from "@/api/client";
import { steadyWithin } from "@/api/hooks";
import { useView, type View } from "@/lib/view";
import { TraceDrawer } from "@/pages/trace/TraceDrawer";
import { LeftOut } from "@/ui/LeftOut";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { ariaSort, SortButton } from "@/ui/SortButton";
import { NoTraces } from "./NoTraces";
import { SearchNotes } from "./SearchNotes";
import styles from "./TraceList.module.css";
import { TraceRow } from "./TraceRow";

export interface TraceQuery {
  where: string[];
  search?: string;
  sort?: string;
}

const PAGE = 100;

export function TraceList({ query, isLive, mainScore }: { query: TraceQuery; isLive: boolean; mainScore?: string }) {
  // A live list has a key of its own, by its limit, so that it polls one page and not all that were scrolled through.
  const list = api.useInfiniteQuery("get", "/api/v1/traces", read({ ...query, limit: isLive ? 2 * PAGE : PAGE }), {
    pageParamName: "offset",
    initialPageParam: 0,
    getNextPageParam: (last: Schemas["TraceList"], all: unknown[]) => (last.more && !isLive ? all.length * PAGE : null),
    refetchInterval: isLive && 2000,
    ...steadyWithin([query.where, query.search]),
  });
  // New traces push old ones on to the next page, where they come again.
  const traces = useMemo(() => {
    const all = list.data?.pages.flatMap((page) => page.traces) ?? [];
    return [...new Map(all.map((trace) => [trace.trace_id, trace])).values()];
  }, [list.data]);
  const loadMore = list.hasNextPage && !list.isFetching ? list.fetchNextPage : undefined;

  return (
    <>
      <SearchNotes pages={list.data?.pages ?? []} />
      <div className={styles.frame} aria-busy={list.isPlaceholderData}>
        <Loaded query={list}>
          {() =>
            traces.length === 0 ? (
              <NoTraces />
            ) : (
              <Rows
                key={JSON.stringify(query)}
                traces={traces}
                mainScore={mainScore}
                isSortable={!isLive}
                loadMore={loadMore}
              />
            )
          }
        </Loaded>
        {query.sort && list.error && problemOf(list.error).code === "invalid" && (
          <Center>
            <LinkButton to="." search={(view: View) => ({ ...view, sort: undefined })}>
              List the latest first
            </LinkButton>
          </Center>
        )}
        <TraceDrawer ids={traces.map((trace) => trace.trace_id)} />
      </div>
      {isLive && list.data?.pages[0]?.more && (
        <LeftOut>A live list has only the latest {traces.length} traces.</LeftOut>
      )}
    </>
  );
}

interface RowsProps {
  traces: Schemas["TraceSummary"][];
  mainScore?: string;
  isSortable: boolean;
  loadMore?: () => unknown;
}

function Rows({ traces, mainScore, isSortable, loadMore }: RowsProps) {
  const [view, change] = useView();
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: traces.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 54,
    overscan: 6,
    scrollPaddingEnd: 40,
  });
  const items = list.getVirtualItems();

  const isNearEnd = (items.at(-1)?.index ?? 0) > traces.length - 20;
  useEffect(() => {
    if (isNearEnd) loadMore?.();
  }, [isNearEnd, loadMore]);

  const openIndex = traces.findIndex((trace) => trace.trace_id === view.trace);
  useEffect(() => {
    if (openIndex >= 0) list.scrollToIndex(openIndex);
  }, [openIndex, list]);

  const columns = [
    ["Time", "start_time"],
    ["Question and answer"],
    ["Scores", mainScore && `score.${mainScore}`],
    [traces.some((trace) => trace.release) ? "Release" : "Model"],
    ["Latency", "duration_ms"],
    ["Tokens", "input_tokens"],
    ["Cost", "cost_usd"],
  ] as const;

  return (
    <div ref={scroller} className={styles.table} role="table" aria-label="Traces" aria-rowcount={-1}>
      <div role="row" className={`${styles.row} ${styles.head}`}>
        {columns.map(([label, field]) => (
          <div key={label} role="columnheader" aria-sort={field && isSortable ? ariaSort(field, view.sort) : undefined}>
            {field && isSortable ? (
              <SortButton field={field} label={label} sort={view.sort} onSort={(sort) => change({ sort })} />
            ) : (
              label
            )}
          </div>
        ))}
      </div>
      <div role="rowgroup" style={{ height: list.getTotalSize(), paddingTop: items[0]?.start }}>
        {items.map(({ index }) => {
          const trace = traces[index]!;
          return (
            <div
              key={trace.trace_id}
              ref={list.measureElement}
              data-index={index}
              role="row"
              aria-current={index === openIndex}
              className={styles.row}
            >
              <TraceRow trace={trace} mainScore={mainScore} />
            </div>
          );
        })}
      </div>
    </div>
  );
}
