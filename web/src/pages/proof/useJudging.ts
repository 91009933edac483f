import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { client, dataOf, queryClient, type Schemas } from "@/api/client";

const TRACES_A_REQUEST = 8;

export type Tally = Omit<Schemas["Judged"], "cost_usd">;

const NOTHING: Tally = { scored: 0, failed: 0, over_budget: 0 };

const added = (tally: Tally, step: Tally): Tally => ({
  scored: tally.scored + step.scored,
  failed: tally.failed + step.failed,
  over_budget: tally.over_budget + step.over_budget,
  last_failure: step.last_failure ?? tally.last_failure,
});

const isHopeless = (step: Tally) => step.over_budget > 0 || (step.scored === 0 && step.failed >= TRACES_A_REQUEST);

/** Judges a plan's traces a few at a time, until it is stopped or leaves the page. Then all that is shown is asked again. */
export function useJudging() {
  const [tally, setTally] = useState(NOTHING);
  const isWanted = useRef(false);
  const stop = () => void (isWanted.current = false);
  useEffect(() => stop, []);

  const run = useMutation({
    async mutationFn(all: Schemas["Pick"][]) {
      isWanted.current = true;
      setTally(NOTHING);
      for (let start = 0; start < all.length && isWanted.current; start += TRACES_A_REQUEST) {
        const picks = all.slice(start, start + TRACES_A_REQUEST);
        const step = dataOf(await client.POST("/api/v1/judge", { body: { picks } }));
        setTally((tally) => added(tally, step));
        if (isHopeless(step)) break;
      }
      await client.POST("/api/v1/flush");
    },
    onSettled: () => queryClient.invalidateQueries(),
  });
  return { run, tally, stop };
}
