import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { count, money, percent, plural } from "@/lib/format";
import { DataTable, type Column } from "@/ui/DataTable";
import { LeftOut } from "@/ui/LeftOut";
import { Tag } from "@/ui/Tag";
import { changeOf, sharesOf } from "./shares";

type Path = Schemas["Path"];

export function PathList({ paths: { cohorts, paths, other_paths } }: { paths: Schemas["Paths"] }) {
  const sharesIn = ({ uses }: Path) =>
    sharesOf(
      uses.map(({ traces }) => traces),
      cohorts,
    );

  function steps(path: Path) {
    const change = changeOf(path, sharesIn(path));
    return (
      <>
        {path.steps.join(" → ")} {change && <Tag tone={change === "more" ? "warn" : "accent"}>{change} runs</Tag>}
      </>
    );
  }

  const runs = (title: string, side: number): Column<Path> => ({
    title,
    numeric: true,
    cell(path) {
      const { traces = 0, example } = path.uses[side] ?? {};
      if (!example) return count(traces);
      return (
        <Link to="/traces/$id" params={{ id: example }} title="Open a run that took this path">
          {count(traces)} <small>({percent(sharesIn(path)[side])})</small>
        </Link>
      );
    },
  });
  const columns: Column<Path>[] = [
    { title: "Path", wraps: true, cell: steps },
    ...(cohorts.length === 1 ? ["Runs"] : ["Baseline", "Candidate"]).map(runs),
    {
      title: "Cost per run",
      numeric: true,
      minor: true,
      cell: ({ uses }) => uses.map((use) => money(use.cost_per_trace_usd)).join(" → "),
    },
  ];

  return (
    <>
      <DataTable label="Paths taken" rows={paths} columns={columns} />
      {other_paths > 0 && <LeftOut>Not shown: {plural(other_paths, "rarer path")}</LeftOut>}
    </>
  );
}
