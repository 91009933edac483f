import { Link } from "@tanstack/react-router";
import { api, read, type Schemas } from "@/api/client";
import { filterOn } from "@/filters/conditions";
import { groupTitle, SEVERAL_TAGS } from "@/filters/dimensions";
import { scopeOf, useView, useWhere } from "@/lib/view";
import { OtherScores } from "@/pages/scores/OtherScores";
import { DataTable, type Column } from "@/ui/DataTable";
import { LeftOut } from "@/ui/LeftOut";
import { Loaded } from "@/ui/Loaded";
import { groupFigures } from "./groupFigures";
import { NoTraces } from "./NoTraces";

type Group = Schemas["Group"];

const MOST_SCORES = 3;

/** The traces of each value of a dimension: how many, how dear and how good. */
export function Groups({ by }: { by: string }) {
  const [view, change] = useView();
  const { search } = view;
  const query = api.useQuery("get", "/api/v1/groups", read({ by, where: useWhere(), search }));
  const { scores = [], groups = [] } = query.data ?? {};
  const { traces, quality, cost, otherScores } = groupFigures(groups, scores, MOST_SCORES);

  const columns: Column<Group>[] = [
    {
      title: groupTitle(by.replace(/^(user|session)_id$/, "$1")),
      cell: ({ value }) => (
        <Link to="/traces" search={{ ...scopeOf(view, filterOn(by, value ?? "")), search }}>
          {value ?? <i>none</i>}
        </Link>
      ),
    },
    traces,
    ...quality,
    ...cost,
  ];

  return (
    <Loaded query={query}>
      {() => (
        <>
          <DataTable
            label={`Traces by ${by}`}
            rows={groups}
            columns={columns}
            empty={<NoTraces />}
            sort={view.sort}
            onSort={(sort) => change({ sort })}
          />
          {by === "tag" && <LeftOut>{SEVERAL_TAGS}</LeftOut>}
          <OtherScores names={otherScores} view={{ ...scopeOf(view), by }} />
        </>
      )}
    </Loaded>
  );
}
