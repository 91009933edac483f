import { Bookmark } from "lucide-react";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { FindingList, useFindings } from "./FindingList";

export default function Findings() {
  const [query, fetchMore] = useFindings(50);
  return (
    <Page title="Findings" about="Diagnoses, diffs and proofs, each as it was when it was kept">
      <Panel flush>
        <Loaded query={query}>
          {({ findings }) =>
            findings.length > 0 ? (
              <FindingList findings={findings} fetchMore={fetchMore} />
            ) : (
              <Empty icon={Bookmark} title="No findings yet">
                Choose <b>Keep as a finding</b> on Why, or on the diff of two traces. Every proof is kept too.
              </Empty>
            )
          }
        </Loaded>
      </Panel>
    </Page>
  );
}
