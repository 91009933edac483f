import { useQuery } from "@tanstack/react-query";
import { client, dataOf, type Schemas } from "@/api/client";
import { eachVisit, steadyWithin } from "@/api/hooks";
import { fetchPage, usePage } from "@/lib/pages";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { usePaged } from "@/ui/Paged";
import { Pager } from "@/ui/Pager";
import { Panel } from "@/ui/Panel";
import { ItemRow, ItemRows } from "./ItemRow";
import { isUnderWay, POLL_MS, stageOf } from "./queries";
import { RunCard } from "./RunCard";

type Experiment = Schemas["Experiment"];

/** An experiment's items with their answers, the worst first. */
export function Runs({ experiment }: { experiment: Experiment }) {
  const { id, items, totals } = experiment;
  // The repetitions of an item may not all have come yet, so this is an upper bound.
  const total = Math.min(items, totals.runs);
  const { page } = usePage(total);
  const query = useQuery({
    queryKey: ["get", "/api/v1/experiments/{name}/runs", id, page, stageOf(experiment)],
    queryFn: ({ signal }) =>
      fetchPage(page, (range) => {
        const params = { path: { name: id }, query: { ...range, wait: false } };
        return client.GET("/api/v1/experiments/{name}/runs", { params, signal }).then(dataOf);
      }),
    ...steadyWithin(id),
    refetchInterval: isUnderWay(experiment) && 3 * POLL_MS,
    ...eachVisit,
  });

  return (
    <Panel flush title="Items" about="Those that failed first, and then the worst" actions={<Pager total={total} />}>
      <Loaded query={query}>
        {(rows) =>
          rows.length === 0 ? (
            <Empty title={isUnderWay(experiment) ? "No answers here yet" : "No answers here"} />
          ) : (
            <ItemRows total={total}>
              {rows.map((row) => (
                <Row key={row.item.id} row={row} experiment={experiment} />
              ))}
            </ItemRows>
          )
        }
      </Loaded>
    </Panel>
  );
}

function Row({ row: { item, runs }, experiment }: { row: Schemas["ExperimentRow"]; experiment: Experiment }) {
  const [shown, more] = usePaged(runs, 3);
  return (
    <ItemRow item={item}>
      <div className="columns" style={{ "--column": "15rem" }}>
        {shown.map((run) => (
          <RunCard
            key={run.repetition}
            label={experiment.repeat > 1 ? `Run ${run.repetition}` : "Answer"}
            run={run}
            totals={experiment.totals}
          />
        ))}
      </div>
      {more}
    </ItemRow>
  );
}
