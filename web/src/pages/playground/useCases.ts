import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { useView } from "@/lib/view";
import { itemOf, type Input } from "./input";
import type { Case } from "./trials";

export type Cases = ReturnType<typeof useCases>;

/** What the variants run on: the one input, a dataset's first items, or the same call in like traces. */
export function useCases(input: Input, call: Schemas["OpenedCall"] | undefined) {
  const [{ tab, dataset }] = useView();
  const [limit, setLimit] = useState(10);
  const [chosenSplit, setChosenSplit] = useState<{ dataset?: string; split?: string }>({});
  const split = chosenSplit.dataset === dataset ? chosenSplit.split : undefined;
  const source = sourceOf(tab ?? (dataset && "dataset"), !!call);

  const page = api.useQuery(
    "get",
    "/api/v1/datasets/{name}",
    { params: { path: { name: dataset ?? "" }, query: { limit, split, wait: false } } },
    { enabled: source === "dataset" && !!dataset, staleTime: 0 },
  );
  const sample = api.useQuery(
    "get",
    "/api/v1/playground-sample",
    { params: { query: { trace_id: call?.trace_id ?? "", span_id: call?.span_id, limit, wait: false } } },
    // The same traces stay, so that one run can be held against the last.
    { enabled: source === "like", staleTime: Infinity },
  );

  function cases(): Case[] | undefined {
    if (source === "dataset") return page.data?.items.map(caseOfItem);
    if (source === "like") return sample.data?.calls.map(caseOfCall);
    return [{ item: itemOf(input), recorded: call }];
  }

  const setSplit = (split: string | undefined) => setChosenSplit({ dataset, split });
  return { source, cases: cases(), page, sample, limit, setLimit, split, setSplit };
}

function sourceOf(tab: string | undefined, hasCall: boolean) {
  if (tab === "dataset") return "dataset";
  return tab === "like" && hasCall ? "like" : "input";
}

function caseOfItem(item: Schemas["DatasetItem"]): Case {
  const { input, expected, variables, images, metadata, trace_id, span_id } = item;
  const answer = metadata?.recorded_answer;
  return {
    item: { input, expected, variables, images },
    trace: trace_id ? { id: trace_id, span: span_id ?? undefined } : undefined,
    recorded: typeof answer === "string" ? { answer } : undefined,
  };
}

const caseOfCall = ({ item, trace_id, span_id, answer }: Schemas["SampledCall"]): Case => ({
  item,
  trace: { id: trace_id, span: span_id },
  recorded: { answer },
});
