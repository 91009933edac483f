import { CircleCheck } from "lucide-react";
import { api, read, type Schemas } from "@/api/client";
import { useIsAdmin } from "@/api/hooks";
import { count, plural } from "@/lib/format";
import { useWhere } from "@/lib/view";
import { TraceDrawer, TraceLink } from "@/pages/trace/TraceDrawer";
import { DataTable, type Column } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { LeftOut } from "@/ui/LeftOut";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { Opinion } from "./Opinion";
import { TryRubric } from "./TryRubric";
import { useQuestions } from "./useQuestions";

const LIMIT = 50;

/** The traces on which a judge's score and people's label of the same name differ. */
export function Disagreements({ name }: { name: string }) {
  const where = useWhere();
  const query = api.useQuery("get", "/api/v1/disagreements", read({ score: name, where, limit: LIMIT }));
  const { compared = 0, differing = 0, version, traces = [] } = query.data ?? {};
  const ids = traces.map(({ trace_id }) => trace_id);
  const questionOf = useQuestions(ids);
  const isAdmin = useIsAdmin();
  const about =
    compared > 0 && `On ${count(differing)} of the ${plural(compared, "trace")} that both scored, by ${version}`;

  const columns: Column<Schemas["JudgeAndPeople"]>[] = [
    {
      title: "Trace",
      wraps: true,
      cell: ({ trace_id }) => <TraceLink id={trace_id}>{questionOf(trace_id)}</TraceLink>,
    },
    { title: "The judge", numeric: true, cell: ({ judge }) => <Opinion of={judge} /> },
    { title: "People", numeric: true, cell: ({ people }) => <Opinion of={people} /> },
  ];
  const empty =
    compared > 0 ? (
      <Empty icon={CircleCheck} title="They agree on every trace" />
    ) : (
      <Empty title="No trace has both the judge’s score and a label" />
    );

  return (
    <Panel
      flush
      title="Where judge and people disagree"
      about={about}
      actions={isAdmin && compared > 0 && <TryRubric name={name} where={where} />}
    >
      <Loaded query={query}>
        {() => <DataTable label="Disagreements" rows={traces} columns={columns} empty={empty} />}
      </Loaded>
      {differing > traces.length && <LeftOut>These are the {count(traces.length)} that are furthest apart.</LeftOut>}
      <TraceDrawer ids={ids} />
    </Panel>
  );
}
