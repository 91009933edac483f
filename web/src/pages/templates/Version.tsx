import { Group, Stack, Text } from "@mantine/core";
import { api, read, type Schemas } from "@/api/client";
import { costPerTrace } from "@/api/hooks";
import type { Pair } from "@/filters/Cohorts";
import { count, moment, money, plural, score, signed, title } from "@/lib/format";
import { listedName } from "@/lib/scores";
import { Words } from "@/text/Words";
import { Cost } from "@/ui/Cost";
import { LeftOut } from "@/ui/LeftOut";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { Stat, Stats } from "@/ui/Stats";

type Figures = Schemas["FieldValue"] & {
  bill?: Schemas["BillRow"];
  scores: Schemas["ScoreSummary"][];
};

interface Props {
  where: string[];
  names: string[];
  version: Figures;
  before?: Figures;
}

export function Version({ where, names, version, before }: Props) {
  const candidate = [`template_version=${version.value}`];
  const pair = before && { baseline: [`template_version=${before.value}`], candidate, where };
  const moved = (now: number | null | undefined, then: number | null | undefined, format: (value: number) => string) =>
    now != null && then != null && `${signed(now - then, format)} from version ${before?.value}`;

  const actions = (
    <Group gap={8}>
      <LinkButton to="/traces" search={{ where: [...where, ...candidate] }}>
        Traces
      </LinkButton>
      {pair && (
        <LinkButton to="/diagnose" search={pair}>
          Was it the template?
        </LinkButton>
      )}
    </Group>
  );

  return (
    <Panel
      title={`Version ${version.value}`}
      about={`${moment(version.first_time)} to ${moment(version.last_time)} · ${plural(version.traces, "trace")}`}
      actions={actions}
    >
      <Stack gap="sm">
        <Stats>
          {names.map((name) => {
            const now = version.scores.findLast((one) => listedName(one) === name);
            const then = before?.scores.find((one) => listedName(one) === name && one.version === now?.version);
            return (
              <Stat
                key={name}
                label={`${title(name)}, ${count(now?.traces ?? 0)} scored${now?.set_aside ? `, ${count(now.set_aside)} set aside` : ""}`}
                note={moved(now?.mean, then?.mean, score)}
              >
                {score(now?.mean)}{" "}
                <Text span c="dimmed">
                  {now?.margin != null && `± ${score(now.margin)}`}
                </Text>
              </Stat>
            );
          })}
          {COSTS.map(([label, of]) => (
            <Stat key={label} label={label} note={moved(of(version.bill), of(before?.bill), money)}>
              <Cost of={version.bill ?? {}} figure={of(version.bill)} />
            </Stat>
          ))}
        </Stats>
        {pair && <Edits pair={pair} />}
      </Stack>
    </Panel>
  );
}

const COSTS: [string, (bill?: Schemas["BillRow"]) => number | null][] = [
  ["Cost per trace", (bill) => costPerTrace(bill ?? {})],
  ["Cost per success", (bill) => (bill?.cost_per_outcome_usd ? Number(bill.cost_per_outcome_usd) : null)],
];

/** A template is known by the blocks that came and went with it. */
function Edits({ pair }: { pair: Pair }) {
  return (
    <Loaded query={api.useQuery("get", "/api/v1/diff", read(pair))}>
      {({ changes, omitted }) => {
        const blocks = changes.filter(({ kind, action }) => kind === "block" && action !== "shifted");
        const edits = blocks.filter(({ value }) => !blocks.some(({ replaces }) => replaces === value));
        if (edits.length + omitted === 0) return <Text c="dimmed">No steady block of the prompt changed.</Text>;
        return (
          <>
            {edits.map(({ name, value, action, text, words }) => (
              <div key={name + value}>
                <Text fz="xs" c="dimmed">
                  {title(name)} block {words?.length ? "edited" : action}
                </Text>
                <Words
                  words={
                    words?.length ? words : [{ edit: action === "went" ? "removed" : "added", text: text ?? value }]
                  }
                />
              </div>
            ))}
            {omitted > 0 && <LeftOut>Not shown here: {plural(omitted, "smaller change")}</LeftOut>}
          </>
        );
      }}
    </Loaded>
  );
}
