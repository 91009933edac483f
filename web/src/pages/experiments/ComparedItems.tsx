import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { Schemas } from "@/api/client";
import { percent } from "@/lib/format";
import { Words } from "@/text/Words";
import { Empty } from "@/ui/Empty";
import { Pager } from "@/ui/Pager";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { ItemRow, ItemRows } from "./ItemRow";
import { RunCard } from "./RunCard";

type Comparison = Schemas["ExperimentComparison"];
type Row = Schemas["ComparedRow"];

const SIDES = [
  { side: "baseline", title: "Baseline", without: "added" },
  { side: "candidate", title: "Candidate", without: "removed" },
] as const;

export function ComparedItems({ comparison }: { comparison: Comparison }) {
  const { items, rows } = comparison;
  return (
    <Panel flush title="Items" about="The worst regression first" actions={<Pager total={items} />}>
      {rows.length === 0 ? (
        <Empty title={items === 0 ? "No item was run by both" : "No items on this page"} />
      ) : (
        <ItemRows total={items}>
          {rows.map((row) => (
            <Pair key={row.item.id} row={row} comparison={comparison} />
          ))}
        </ItemRows>
      )}
    </Panel>
  );
}

function Pair({ row, comparison }: { row: Row; comparison: Comparison }) {
  const [showsAll, { toggle }] = useDisclosure();
  const repetitions = Math.max(row.baseline.length, row.candidate.length);
  const failed = [...row.baseline, ...row.candidate].filter(({ failure }) => failure).length;
  // Against a failure, every word of the other answer would be marked.
  const isDiffed = row.words.length > 0 && SIDES.every(({ side }) => row[side][0]?.answer != null);

  return (
    <ItemRow item={row.item} tag={<Loss loss={row.loss} />}>
      {Array.from({ length: showsAll ? repetitions : 1 }, (_, index) => (
        <div key={index} className="columns" style={{ "--column": "15rem" }}>
          {SIDES.map(({ side, title, without }) => {
            const run = row[side][index];
            if (!run) return <div key={side} />;
            return (
              <RunCard
                key={side}
                label={repetitions > 1 ? `${title}, run ${run.repetition}` : title}
                run={run}
                totals={comparison[side].totals}
                diff={isDiffed && index === 0 ? <Words words={row.words} without={without} /> : undefined}
              />
            );
          })}
        </div>
      ))}
      {repetitions > 1 && (
        <Button variant="subtle" size="compact-xs" aria-expanded={showsAll} onClick={toggle}>
          {showsAll
            ? "Show the first run only"
            : `Show all ${repetitions} runs${failed > 0 ? ` (${failed} failed)` : ""}`}
        </Button>
      )}
    </ItemRow>
  );
}

function Loss({ loss }: { loss: number }) {
  const size = percent(Math.abs(loss));
  if (size === percent(0)) return <Tag>no change</Tag>;
  return (
    <Tag tone={loss > 0 ? "bad" : "good"} title="The mean change in its scores, as a share of their scales">
      <b>{size}</b> {loss > 0 ? "worse" : "better"}
    </Tag>
  );
}
