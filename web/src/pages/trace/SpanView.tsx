import { Group, Stack, Tabs, Text } from "@mantine/core";
import { CircleAlert, SquarePen, TriangleAlert } from "lucide-react";
import type { Schemas } from "@/api/client";
import { useMayReplay } from "@/api/hooks";
import { count, duration } from "@/lib/format";
import { useView } from "@/lib/view";
import { AddToDataset } from "@/pages/datasets/AddToDataset";
import { Replay } from "@/pages/replay/Replay";
import { Missing } from "@/text/Missing";
import { Plain } from "@/text/Plain";
import { Facts } from "@/ui/Facts";
import { LinkButton } from "@/ui/LinkButton";
import { Notice } from "@/ui/Tag";
import { Attributes } from "./Attributes";
import { CallCost } from "./CallCost";
import { Calls } from "./Calls";
import { Comments } from "./Comments";
import { ContextWindow } from "./ContextWindow";
import { KindIcon } from "./KindIcon";
import { Messages } from "./Messages";
import { isChatCall } from "./spans";
import { useCommentCount } from "./useComments";
import { WholeSpan } from "./WholeSpan";

interface Props {
  trace: Schemas["TraceView"];
  span: Schemas["SpanView"];
  /** The reader came for the error's message. */
  seeksError: boolean;
}

const bringIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: "start" });

export function SpanView({ trace, span, seeksError }: Props) {
  const [{ tab: chosen = "messages" }, change] = useView();
  const offersReplay = useMayReplay() && isChatCall(span) && trace.text === "kept" && !span.text_erased;
  const comments = useCommentCount(trace, span);
  const hasInput = isChatCall(span) || span.input.length > 0;
  const tab = chosen === "replay" && !offersReplay ? "messages" : chosen;

  return (
    <Stack ref={seeksError ? bringIntoView : undefined} component="section" aria-label="Span" gap={8} px={16} py={12}>
      <Group gap="4px 8px">
        <Group gap={8} wrap="nowrap" flex="1 1 14rem" miw={0}>
          <KindIcon span={span} />
          <Text component="h2" className="clip" fz={14} fw={600}>
            {span.name}
          </Text>
          <span className="mono muted clip">{span.model ?? span.actor}</span>
        </Group>
        {hasInput && trace.text === "kept" && !span.text_erased && (
          <AddToDataset
            key={span.span_id}
            label="Span to dataset"
            source={{ traces: [`${trace.trace_id}:${span.span_id}`] }}
            variant="subtle"
            size="compact-xs"
            flex="none"
          />
        )}
        {offersReplay && (
          <LinkButton
            to="/playground"
            search={{ trace: trace.trace_id, span: span.span_id }}
            aria-label="Open in the playground"
            variant="subtle"
            size="compact-xs"
            flex="none"
            leftSection={<SquarePen />}
          >
            Playground
          </LinkButton>
        )}
      </Group>
      <Facts
        facts={[
          ["Latency", duration(span.duration_ms)],
          ["First token", span.ttft_ms != null && duration(span.ttft_ms)],
          ["Cost", (span.cost_usd ?? span.cost_basis) && <CallCost key="cost" span={span} />],
          ["Cached", !!span.cache_read_tokens && `${count(span.cache_read_tokens)} tokens`],
          ["Finish", span.finish_reason],
          ["Billed", span.repeats && "on another span"],
          ...Object.entries({ ...span.versions, ...span.settings }),
        ]}
      />
      {span.error && (
        <Notice tone="bad" icon={<CircleAlert />}>
          <Plain text={span.error_message || "This span failed."} />
        </Notice>
      )}
      {span.problems.map((problem) => (
        <Notice key={problem} tone="warn" icon={<TriangleAlert />}>
          {problem}
        </Notice>
      ))}
      <Tabs
        value={tab}
        onChange={(tab) => change({ tab: tab ?? undefined }, { replace: true })}
        keepMounted={false}
        keepMountedMode="display-none"
      >
        <Tabs.List mb={12}>
          <Tabs.Tab value="messages">Messages</Tabs.Tab>
          <Tabs.Tab value="attributes">Attributes</Tabs.Tab>
          <Tabs.Tab value="calls">All calls ({count(trace.model_calls)})</Tabs.Tab>
          <Tabs.Tab value="comments">Comments{comments > 0 && ` (${count(comments)})`}</Tabs.Tab>
          {offersReplay && <Tabs.Tab value="replay">Replay</Tabs.Tab>}
        </Tabs.List>
        <Tabs.Panel value="messages">
          <Stack gap={8}>
            <Missing state={span.text_erased ? "erased" : trace.text} />
            <ContextWindow trace={trace} span={span} />
            <WholeSpan trace={trace} span={span}>
              {(whole) => <Messages span={whole} foldsState={trace.opens_on_steps} />}
            </WholeSpan>
          </Stack>
        </Tabs.Panel>
        <Tabs.Panel value="attributes">
          <WholeSpan trace={trace} span={span}>
            {(whole) => (
              <Attributes span={whole} logs={whole.depth === 0 ? [...whole.logs, ...trace.logs] : whole.logs} />
            )}
          </WholeSpan>
        </Tabs.Panel>
        <Tabs.Panel value="calls">
          <Calls trace={trace} />
        </Tabs.Panel>
        <Tabs.Panel value="comments">
          <Comments trace={trace} span={span} />
        </Tabs.Panel>
        {/* Its answers were paid for, so they outlast a look at the messages. */}
        {offersReplay && (
          <Tabs.Panel value="replay" keepMounted>
            <Replay traceId={trace.trace_id} spanId={span.span_id} />
          </Tabs.Panel>
        )}
      </Tabs>
    </Stack>
  );
}
