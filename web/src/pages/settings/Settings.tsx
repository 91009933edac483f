import { Stack, Tabs } from "@mantine/core";
import type { FunctionComponent } from "react";
import { useView } from "@/lib/view";
import { Page } from "@/ui/Page";
import { Alerts } from "./Alerts";
import { Audit } from "./Audit";
import { Doctor } from "./Doctor";
import { Keys } from "./Keys";
import { Prices } from "./Prices";
import { Retention } from "./Retention";
import { Rubrics } from "./Rubrics";
import { SECTIONS } from "./sections";

const PANELS: Record<keyof typeof SECTIONS, FunctionComponent> = {
  doctor: Doctor,
  keys: Keys,
  retention: Retention,
  prices: Prices,
  rubrics: Rubrics,
  alerts: Alerts,
  audit: Audit,
};

export default function Settings() {
  const [{ tab = "doctor" }, change] = useView();
  return (
    <Page title="Settings">
      <Tabs value={tab} onChange={(tab) => change({ tab: tab ?? undefined })} keepMounted={false} maw={1040}>
        <Tabs.List mb={14}>
          {Object.entries(SECTIONS).map(([value, label]) => (
            <Tabs.Tab key={value} value={value}>
              {label}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {Object.entries(PANELS).map(([value, Section]) => (
          <Tabs.Panel key={value} value={value}>
            <Stack gap={12}>
              <Section />
            </Stack>
          </Tabs.Panel>
        ))}
      </Tabs>
    </Page>
  );
}
