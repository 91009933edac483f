import { Stack } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { Gauge } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { useBill, useScores } from "@/api/hooks";
import { Legend } from "@/charts/Bars";
import { seriesColor } from "@/charts/colors";
import { costPlot, plotOf } from "@/charts/plots";
import { TimeChart } from "@/charts/TimeChart";
import { compact, count, duration, money, percent, plural, score } from "@/lib/format";
import { namesOf, scoredIn, summaryOf, useLowerIsBetter, versionsOf } from "@/lib/scores";
import { scopeOf, useView, useWhere } from "@/lib/view";
import { Headline } from "@/pages/scores/Headline";
import { Choice } from "@/ui/Choice";
import { Cost } from "@/ui/Cost";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { Stat, Stats } from "@/ui/Stats";

export const REFRESH_MS = 30_000;

export function Charts({ series, total }: { series: Schemas["Series"]; total: Schemas["Point"] }) {
  const [view, change] = useView();
  const lowerIsBetter = useLowerIsBetter();
  const where = useWhere();
  const billed = useBill([], where, REFRESH_MS).data?.total;
  const scores = useScores(undefined, where, REFRESH_MS);
  // Only the scores of traces have a place in time.
  const names = namesOf(scores.data?.versions.filter((version) => !version.of_sessions));
  const name = view.score ?? names[0];
  const usesOf = (version: Schemas["ScoreVersion"]) => (scores.data && summaryOf(scores.data, version))?.traces ?? 0;
  // Where lines overlap a click opens the first: the current version, and then the most used.
  const inOrder = versionsOf(scores.data, name).sort(
    (a, b) => Number(b.is_current) - Number(a.is_current) || usesOf(b) - usesOf(a),
  );
  // No mean mixes two versions of a score, so each has its own line.
  const versions = inOrder.map((version, index) => ({
    label: version.version,
    color: seriesColor(index),
    combine: "mean" as const,
    points: series.scores
      .filter((point) => point.name === name && point.version === version.version)
      .map((point) => ({ time: point.time, value: point.mean, weight: point.scores })),
    through: { sort: `${lowerIsBetter(version.name) ? "-" : ""}score.${name}`, where: [scoredIn(version)] },
  }));

  return (
    <>
      <Stats>
        <Headline list={scores.data} name={name} />
        <Stat
          label="Cost"
          note={
            billed?.cost_per_trace_usd && (
              <>
                <Cost of={billed} figure={billed.cost_per_trace_usd} /> a trace
              </>
            )
          }
        >
          <Cost of={total} />
        </Stat>
        <Stat label="Median latency" note={`p95 ${duration(total.p95_ms)}`}>
          {duration(total.p50_ms)}
        </Stat>
        <Stat label="Time to first token" note="median">
          {duration(total.ttft_p50_ms)}
        </Stat>
        <Stat label="Errors" note={plural(total.errors, "trace")}>
          {percent(total.errors / total.traces)}
        </Stat>
        <Stat label="Traces">{count(total.traces)}</Stat>
      </Stats>
      <div className="columns">
        {name ? (
          <Chart
            label="Quality"
            series={series}
            kind="lines"
            format={score}
            plots={versions}
            through={versions[0]?.through}
            actions={<Choice label="Score" data={names} value={name} onChange={(score) => change({ score })} />}
          />
        ) : (
          <Panel title="Quality">
            <Loaded query={scores}>
              {() => (
                <Empty icon={Gauge} title="No scores yet">
                  Label a trace, send feedback, or{" "}
                  <Link to="/settings" search={{ tab: "rubrics" }}>
                    set a judge
                  </Link>
                  .
                </Empty>
              )}
            </Loaded>
          </Panel>
        )}
        <Chart
          label="Latency"
          series={series}
          kind="lines"
          format={duration}
          through={{ sort: "-duration_ms" }}
          plots={[
            plotOf(series, "p95", "var(--amber)", (point) => point.p95_ms, "highest"),
            plotOf(series, "Median", "var(--blue)", (point) => point.p50_ms, "highest"),
            plotOf(series, "Time to first token", "var(--teal)", (point) => point.ttft_p50_ms, "highest"),
          ]}
        />
      </div>
      <div className="columns" style={{ "--column": "19rem" }}>
        <Chart
          label="Cost"
          series={series}
          kind="bars"
          format={money}
          through={{ sort: "-cost_usd" }}
          plots={[costPlot(series)]}
        />
        <Chart
          label="Errors"
          series={series}
          kind="bars"
          format={percent}
          through={{ where: ["error=true"] }}
          plots={[
            plotOf(
              series,
              "Traces with an error",
              "var(--red)",
              ({ errors, traces }) => (traces ? errors / traces : null),
              "mean",
            ),
          ]}
        />
        <Chart
          label="Volume"
          series={series}
          kind="bars"
          format={compact}
          plots={[plotOf(series, "Traces", "var(--violet)", (point) => point.traces)]}
        />
      </div>
    </>
  );
}

function Chart({ actions, ...chart }: ComponentProps<typeof TimeChart> & { actions?: ReactNode }) {
  const [view] = useView();
  const search = { ...chart.through, ...scopeOf(view, ...(chart.through?.where ?? [])) };
  const link = (
    <Link to="/traces" search={search} aria-label={`Traces by ${chart.label.toLowerCase()}`}>
      Traces
    </Link>
  );
  return (
    <Panel
      title={chart.label}
      actions={
        <>
          {actions}
          {link}
        </>
      }
    >
      <Stack gap={6}>
        <TimeChart {...chart} height={chart.kind === "lines" ? 190 : 150} />
        {chart.kind === "lines" && <Legend parts={chart.plots} />}
      </Stack>
    </Panel>
  );
}
