import { BellOff } from "lucide-react";
import { useAlerts } from "@/api/hooks";
import { Empty } from "@/ui/Empty";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { AlertRow } from "./AlertRow";

export default function Alerts() {
  const settings = (
    <LinkButton to="/settings" search={{ tab: "alerts" }}>
      Alert settings
    </LinkButton>
  );
  return (
    <Page title="Alerts" about="The open ones first" actions={settings}>
      <Loaded query={useAlerts()}>
        {({ alerts }) =>
          alerts.length > 0 ? (
            alerts.map((alert) => <AlertRow key={alert.id} alert={alert} />)
          ) : (
            <Panel>
              <Empty icon={BellOff} title="Nothing has fired">
                The server watches quality, cost, errors and latency, and an alert comes with its likely cause.
              </Empty>
            </Panel>
          )
        }
      </Loaded>
    </Page>
  );
}
