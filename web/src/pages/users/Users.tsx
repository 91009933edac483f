import { Scope } from "@/filters/Scope";
import { Groups } from "@/pages/traces/Groups";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";

export default function Users() {
  return (
    <Page title="Users" about="What each one costs, and how well they are served">
      <Scope />
      <Panel flush>
        <Groups by="user_id" />
      </Panel>
    </Page>
  );
}
