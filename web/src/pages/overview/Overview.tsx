import { Stack } from "@mantine/core";
import { Link, Navigate } from "@tanstack/react-router";
import { api, read } from "@/api/client";
import { useMayReadTraces, useOpenAlerts, useSeries } from "@/api/hooks";
import { Scope } from "@/filters/Scope";
import { useWhere } from "@/lib/view";
import { AlertRow } from "@/pages/alerts/AlertRow";
import { NoTraces } from "@/pages/traces/NoTraces";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Charts, REFRESH_MS } from "./Charts";
import { Welcome } from "./Welcome";

export default function Overview() {
  return useMayReadTraces() ? <TracesOrWelcome /> : <Navigate to="/experiments" replace />;
}

function TracesOrWelcome() {
  // A list cut to nothing still tells whether there is a trace, and reads no text.
  const first = api.useQuery("get", "/api/v1/traces", read({ limit: 0 }), {
    refetchInterval: ({ state }) => (state.data?.more ? false : 1500),
  });
  return <Loaded query={first}>{({ more }) => (more ? <Dashboard /> : <Welcome />)}</Loaded>;
}

function Dashboard() {
  const series = useSeries(useWhere(), REFRESH_MS);
  return (
    <Page title="Overview" about="Click a chart, or drag across it, to see its traces">
      <Scope />
      <OpenAlerts />
      <Loaded query={series}>
        {(series) =>
          series.total ? (
            <Charts series={series} total={series.total} />
          ) : (
            <Panel>
              <NoTraces />
            </Panel>
          )
        }
      </Loaded>
    </Page>
  );
}

function OpenAlerts() {
  const { open, more } = useOpenAlerts();
  if (open.length === 0) return null;
  return (
    <Stack component="section" aria-label="Open alerts" gap={6}>
      {open.map((alert) => (
        <AlertRow key={alert.id} alert={alert} />
      ))}
      {more && <Link to="/alerts">There may be more open alerts</Link>}
    </Stack>
  );
}
