import { Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { Legend, StackedBar } from "@/charts/Bars";
import { count, percent, plural } from "@/lib/format";
import { Panel } from "@/ui/Panel";

type Result = Schemas["PairResult"];

function verdictOf({ baseline, candidate, interval }: Result) {
  const [low = 0, high = 1] = interval ?? [];
  if (low > 0.5) return `People prefer “${candidate}”`;
  return high < 0.5 ? `People prefer “${baseline}”` : "No clear preference yet";
}

export function Preferences({ results }: { results: Result[] }) {
  if (results.length === 0) return null;
  return (
    <Panel title="Preferences" about="Each item counts once, by the majority of its reviewers">
      <Stack gap="lg">
        {results.map((result, index) => (
          <Preference key={index} result={result} />
        ))}
      </Stack>
    </Panel>
  );
}

function Preference({ result }: { result: Result }) {
  const { baseline, candidate, for_baseline, for_candidate, ties, candidate_share, interval } = result;
  const parts = [
    { label: baseline, color: "var(--blue)", value: for_baseline },
    { label: "About the same", color: "var(--slate)", value: ties },
    { label: candidate, color: "var(--violet)", value: for_candidate },
  ].map((part) => ({ ...part, text: count(part.value) }));

  return (
    <Stack role="group" aria-label={`${baseline} against ${candidate}`} gap={6} style={{ overflowWrap: "anywhere" }}>
      <Text fw={600}>{verdictOf(result)}</Text>
      <StackedBar parts={parts} />
      <Legend parts={parts} />
      <Text c="dimmed">
        {interval &&
          `“${candidate}” won ${percent(candidate_share)} of the ${plural(for_baseline + for_candidate, "item")} with a winner (95% interval ${interval.map(percent).join(" to ")}). `}
        <Link to="/experiments/$baseline/compare/$candidate" params={{ baseline, candidate }}>
          Compare the two
        </Link>
      </Text>
    </Stack>
  );
}
