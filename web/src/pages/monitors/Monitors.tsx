import { Button, CloseButton, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { BellOff } from "lucide-react";
import { useEffect } from "react";
import { api, type Schemas } from "@/api/client";
import { useIsAdmin } from "@/api/hooks";
import { useView } from "@/lib/view";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Notice } from "@/ui/Tag";
import { BLANK, BUDGET, draft } from "./draft";
import { MonitorForm } from "./MonitorForm";
import { MonitorList } from "./MonitorList";
import { Preview } from "./Preview";
import { limitsOf, subjectOf } from "./words";

export default function Monitors() {
  const query = api.useQuery(
    "get",
    "/api/v1/monitors",
    {},
    {
      staleTime: 0,
      refetchInterval: ({ state }) => state.data && 10_000,
    },
  );
  const editing = draft.useValue();
  const monitors = query.data?.monitors;

  const actions = useIsAdmin() && monitors && !editing && (
    <>
      <Button variant="default" size="xs" onClick={() => draft.set({ form: BUDGET, isNew: true })}>
        A budget for each customer
      </Button>
      <Button size="xs" onClick={() => draft.set({ form: BLANK, isNew: true })}>
        New monitor
      </Button>
    </>
  );

  return (
    <Page title="Monitors" about="What raises an alert" actions={actions}>
      <WatchingOff />
      {monitors && (editing ? <MonitorForm {...editing} monitors={monitors} /> : <Chosen monitors={monitors} />)}
      <Panel flush title="Your own">
        <Loaded query={query}>{({ monitors }) => <MonitorList monitors={monitors} />}</Loaded>
      </Panel>
      <Defaults />
    </Page>
  );
}

/** Only an admin can read the setting. */
function WatchingOff() {
  const settings = api.useQuery("get", "/api/v1/settings", undefined, { enabled: useIsAdmin() }).data;
  if (settings?.alerts?.enabled !== false) return null;
  return (
    <Notice tone="warn" icon={<BellOff />}>
      Watching is off in the alert settings, so nothing here fires.
    </Notice>
  );
}

/** The past of the monitor that the address names. */
function Chosen({ monitors }: { monitors: Schemas["NamedMonitor"][] }) {
  const [{ monitor: name }, change] = useView();
  // The link to it may be far down the list.
  useEffect(() => void document.getElementById("main")?.scrollTo(0, 0), [name]);
  if (!name) return null;
  const monitor = monitors.find((one) => one.name === name)?.monitor;
  return (
    <Panel
      title={name}
      about={monitor && `${subjectOf(monitor)}: ${limitsOf(monitor)}`}
      actions={<CloseButton aria-label="Close" onClick={() => change({ monitor: undefined })} />}
    >
      {monitor ? <Preview monitor={monitor} /> : <Text c="dimmed">There is no monitor of this name any more.</Text>}
    </Panel>
  );
}

const DEFAULTS = {
  "Each release": "Its quality, cost, errors and latency, against the release before.",
  "The latest window": "The same, against the day before it.",
  "Slow drift": "Quality or cost that gets worse over weeks, and when that began.",
  "Stopped traffic": "A service that is silent in hours in which it is usually busy.",
};

function Defaults() {
  const settings = useIsAdmin() && (
    <Link to="/settings" search={{ tab: "alerts" }}>
      Alert settings
    </Link>
  );
  return (
    <Panel title="Watched by default" about="With no set-up" actions={settings}>
      <dl className="columns" style={{ "--column": "13rem", margin: 0, columnGap: 24 }}>
        {Object.entries(DEFAULTS).map(([name, about]) => (
          <div key={name}>
            <Text component="dt" fw={550}>
              {name}
            </Text>
            <Text component="dd" c="dimmed">
              {about}
            </Text>
          </div>
        ))}
      </dl>
    </Panel>
  );
}
