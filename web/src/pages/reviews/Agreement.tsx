import { Group } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { count, percent, score, shortId } from "@/lib/format";
import { TraceLink } from "@/pages/trace/TraceDrawer";
import { DataTable } from "@/ui/DataTable";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { agreementInWords, markInWords } from "./words";

export function Agreement({ scores }: { scores: Schemas["ReviewerAgreement"][] }) {
  if (scores.length === 0) return null;
  return (
    <Panel
      flush
      title="Agreement"
      about="Among reviewers. Krippendorff’s alpha is 1 if they always agree, and 0 by chance"
    >
      <DataTable
        label="Agreement"
        rows={scores}
        columns={[
          { title: "Score", wraps: true, cell: (row) => row.score },
          {
            title: "Agreement",
            cell(row) {
              const [words, tone] = agreementInWords(row);
              return <Tag tone={tone}>{words}</Tag>;
            },
          },
          { title: "Same answer", minor: true, numeric: true, cell: (row) => percent(row.same_share) },
          { title: "Alpha", numeric: true, cell: (row) => score(row.alpha) },
          { title: "Items", minor: true, numeric: true, cell: (row) => count(row.items) },
        ]}
      />
    </Panel>
  );
}

export function Disputed({ items, form }: { items: Schemas["DisputedItem"][]; form: Schemas["FormScore"][] }) {
  if (items.length === 0) return null;

  function answers(item: Schemas["DisputedItem"]) {
    const asked = form.find(({ name }) => name === item.score);
    return (
      <Group gap="2px 14px">
        {Object.entries(item.marks).map(([reviewer, mark]) => (
          <span key={reviewer}>
            <span className="muted">{reviewer}</span> <b>{markInWords(asked, mark)}</b>
          </span>
        ))}
      </Group>
    );
  }

  return (
    <Panel flush title="Where reviewers differ" about="Up to 50, the furthest apart first">
      <DataTable
        label="Disputed traces"
        rows={items}
        columns={[
          {
            title: "Trace",
            cell: ({ trace_id }) => (
              <TraceLink id={trace_id}>
                <span className="mono">{shortId(trace_id)}</span>
              </TraceLink>
            ),
          },
          { title: "Score", cell: (item) => item.score },
          { title: "Answers", wraps: true, cell: answers },
        ]}
      />
    </Panel>
  );
}
