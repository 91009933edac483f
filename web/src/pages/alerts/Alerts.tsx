import { BellOff } from "lucide-react";
import { FIRST_ALERTS, useAlerts } from "@/api/hooks";
import { useLimit } from "@/lib/useLimit";
import { Empty } from "@/ui/Empty";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { Panel } from "@/ui/Panel";
import { AlertRow } from "./AlertRow";

export default function Alerts() {
  const [limit, raiseLimit] = useLimit(FIRST_ALERTS);
  const actions = (
    <>
      <LinkButton to="/monitors">Monitors</LinkButton>
      <LinkButton to="/settings" search={{ tab: "alerts" }}>
        Alert settings
      </LinkButton>
    </>
  );
  return (
    <Page title="Alerts" about="The open ones first" actions={actions}>
      <Loaded query={useAlerts(limit)}>
        {({ alerts, more }) =>
          alerts.length > 0 ? (
            <Paged items={alerts} size={FIRST_ALERTS} fetchMore={more ? raiseLimit : undefined}>
              {(alert) => <AlertRow key={alert.id} alert={alert} />}
            </Paged>
          ) : (
            <Panel>
              <Empty icon={BellOff} title="Nothing has fired">
                The server watches quality, cost, errors, latency and traffic, and an alert comes with what may have
                caused it. Add limits of your own in Monitors.
              </Empty>
            </Panel>
          )
        }
      </Loaded>
    </Page>
  );
}
