import { Group, Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { moment, shortId } from "@/lib/format";
import { useSummary } from "@/pages/trace/useTrace";
import { whyMissing } from "@/text/Missing";
import { Cost } from "@/ui/Cost";
import { Panel } from "@/ui/Panel";
import { ScoreTags } from "@/ui/ScoreTag";

/** One of two compared traces: what it was asked, what it said, and how that scored. */
export function SideCard({ name, id }: { name: string; id: string }) {
  const trace = useSummary(id);
  const link = (
    <Link to="/traces/$id" params={{ id }} className="mono">
      {shortId(id)}
    </Link>
  );
  const about = trace && (
    <>
      {[trace.release, moment(trace.start_time)].filter(Boolean).join(" · ")} · <Cost of={trace} />
    </>
  );

  return (
    <Panel title={name} about={about} actions={link}>
      <Stack gap={4} mih={64} style={{ overflowWrap: "anywhere", whiteSpace: "pre-line" }}>
        <Text fw={520}>{trace?.question ?? whyMissing(trace?.text)}</Text>
        <Text c="dimmed">{trace?.answer}</Text>
        <Group gap={4}>
          <ScoreTags scores={trace?.scores} />
        </Group>
      </Stack>
    </Panel>
  );
}
