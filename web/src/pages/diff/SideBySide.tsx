import { Group, Text } from "@mantine/core";
import { CircleCheck, CircleHelp } from "lucide-react";
import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { percent, plural } from "@/lib/format";
import { useTrace } from "@/pages/trace/useTrace";
import { Missing } from "@/text/Missing";
import { Panel } from "@/ui/Panel";
import { Notice, Tag } from "@/ui/Tag";
import { align, isOfBlock } from "./align";
import { Blocks } from "./Blocks";
import styles from "./Blocks.module.css";
import { SideCard } from "./SideCard";

export function SideBySide({ diff }: { diff: Schemas["TraceDiff"] }) {
  const candidate = useTrace(diff.candidate.trace_id).data;
  const rows = useMemo(() => align(diff), [diff]);
  const flags = diff.changes.filter(({ kind }) => kind === "flag");
  const settings = diff.changes.filter((change) => !isOfBlock(change) && !flags.includes(change));
  const { text, model } = diff.report;

  return (
    <>
      <div className="columns" style={{ "--column": "20rem" }}>
        <SideCard name="Baseline" id={diff.baseline.trace_id} />
        <SideCard name="Candidate" id={diff.candidate.trace_id} />
      </div>
      <Missing state={candidate?.text} />
      <Sameness diff={diff} />
      {model && (
        <Panel title="Report" about={`by ${model}, which may be wrong`}>
          <Text style={{ whiteSpace: "pre-wrap" }}>{text}</Text>
        </Panel>
      )}
      <Settings title="Flags" changes={flags} />
      <Settings title="Settings and retrieval" changes={settings} />
      {rows.length > 0 && (
        <Panel
          flush
          title="Prompt"
          about={`${plural(diff.changed_blocks, "block")} changed, ${percent(diff.changed_share)} of the two prompts`}
        >
          <Blocks diff={diff} rows={rows} />
        </Panel>
      )}
    </>
  );
}

/** Says that the two are the same, or that what was not recorded leaves it open. */
function Sameness({ diff: { identical, changes, baseline, candidate } }: { diff: Schemas["TraceDiff"] }) {
  if (identical) {
    return (
      <Notice tone="good" icon={<CircleCheck />}>
        The two prompts, their settings and their flags are the same.
      </Notice>
    );
  }
  if (baseline.has_prompt && candidate.has_prompt) return null;
  const lacking = baseline.has_prompt
    ? "The candidate’s prompt was not"
    : candidate.has_prompt
      ? "The baseline’s prompt was not"
      : "Neither prompt was";
  return (
    <Notice tone="warn" icon={<CircleHelp />}>
      <b>{lacking} recorded,</b> so their words cannot be compared.{" "}
      {changes.length === 0 && "Nothing that was recorded differs."}
    </Notice>
  );
}

function Settings({ title, changes }: { title: string; changes: Schemas["Change"][] }) {
  if (changes.length === 0) return null;
  return (
    <Panel flush title={title}>
      {changes.map(({ name, before, after }, index) => (
        <div key={index} className={styles.pair}>
          <Setting name={name} item={before} other={after} tone="bad" />
          <Setting name={name} item={after} other={before} tone="good" />
        </div>
      ))}
    </Panel>
  );
}

/** A truncation has both: its budgets in words, and the ids that it dropped. */
const valuesOf = (item: SettingProps["item"]) => [...(item?.value == null ? [] : [item.value]), ...(item?.ids ?? [])];

interface SettingProps {
  name: string;
  item: Schemas["Item"] | null | undefined;
  other: Schemas["Item"] | null | undefined;
  tone: "bad" | "good";
}

/** One side's value. Of a list, only what the other side lacks is coloured. */
function Setting({ name, item, other, tone }: SettingProps) {
  const values = valuesOf(item);
  const others = valuesOf(other);
  return (
    <Group gap="2px 4px" px={14} py={5} miw={0} align="baseline" style={{ alignContent: "start" }}>
      <Text c="dimmed" fz="xs" miw={112} mr={4}>
        {name}
      </Text>
      <Group gap="2px 4px" flex="1 1 9rem" miw={0} className={styles.values}>
        {values.length === 0 && <Tag>none</Tag>}
        {values.map((value, index) => (
          <Tag key={index} title={value} tone={others.includes(value) ? "plain" : tone}>
            {value}
          </Tag>
        ))}
      </Group>
    </Group>
  );
}
