import { ActionIcon, Group, Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { Download, GitCompareArrows, MessagesSquare } from "lucide-react";
import type { Schemas } from "@/api/client";
import { downloadJson } from "@/lib/download";
import { clockSeconds, count, day, duration, shortId } from "@/lib/format";
import { Copy } from "@/ui/Copy";
import { Cost } from "@/ui/Cost";
import { Facts } from "@/ui/Facts";
import { LinkButton } from "@/ui/LinkButton";
import { Tag } from "@/ui/Tag";

export function Header({ trace }: { trace: Schemas["TraceView"] }) {
  const id = trace.trace_id;
  const session = trace.dimensions.session_id;
  const flags = Object.entries(trace.flags).map(([name, value]) => [`flag.${name}`, value] as const);

  return (
    <Stack gap={8}>
      <Group gap={8}>
        <Text component="h1" className="clip" fz={16} fw={620}>
          {trace.name}
        </Text>
        {trace.error && <Tag tone="bad">error</Tag>}
        {!trace.complete && <Tag tone="warn">incomplete: its root has not come</Tag>}
        {trace.outcome != null && (
          <Tag tone={trace.outcome ? "good" : "bad"}>outcome: {trace.outcome ? "success" : "failure"}</Tag>
        )}
        <Group gap={0} mr="auto">
          <span className="mono muted" title={id}>
            {shortId(id)}
          </span>
          <Copy text={id} label="Copy the trace’s id" />
        </Group>
        {session && (
          <LinkButton to="/sessions/$id" params={{ id: session }} leftSection={<MessagesSquare />}>
            Session
          </LinkButton>
        )}
        <LinkButton to="/diff" search={{ tab: "traces", trace: id }} leftSection={<GitCompareArrows />}>
          Compare
        </LinkButton>
        <ActionIcon variant="default" size={30} aria-label="Download as JSON" onClick={() => downloadJson(id, trace)}>
          <Download />
        </ActionIcon>
      </Group>
      <Facts
        facts={[
          ["Started", `${day(trace.start_time)}, ${clockSeconds(trace.start_time)}`],
          ["Latency", duration(trace.duration_ms)],
          [
            "Tokens",
            trace.input_tokens != null && `${count(trace.input_tokens)} in, ${count(trace.output_tokens)} out`,
          ],
          ["Cost", <Cost key="cost" of={trace} />],
        ]}
      />
      <Group gap={4}>
        {[...Object.entries(trace.dimensions), ...flags].map(([name, value]) => (
          <Link key={name} to="/traces" search={{ where: [`${name}=${value}`] }} style={{ maxWidth: "100%" }}>
            <Tag title={`All traces with ${name}=${value}`}>
              {name} <span style={{ color: "var(--ink)" }}>{value}</span>
            </Tag>
          </Link>
        ))}
      </Group>
    </Stack>
  );
}
