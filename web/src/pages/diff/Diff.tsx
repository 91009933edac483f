import { SegmentedControl } from "@mantine/core";
import { Cohorts } from "@/filters/Cohorts";
import { useView } from "@/lib/view";
import { Page } from "@/ui/Page";
import { CohortDiff } from "./CohortDiff";
import { PickTraces } from "./PickTraces";

const TABS = [
  { value: "cohorts", label: "Releases and cohorts" },
  { value: "traces", label: "Two traces" },
];

export default function Diff() {
  const [{ tab = "cohorts" }, change] = useView();
  return (
    <Page
      title="Compare"
      about="What changed in the prompts, and around them"
      actions={<SegmentedControl size="xs" data={TABS} value={tab} onChange={(tab) => change({ tab })} />}
    >
      {tab === "traces" ? <PickTraces /> : <Cohorts>{(pair) => <CohortDiff pair={pair} />}</Cohorts>}
    </Page>
  );
}
