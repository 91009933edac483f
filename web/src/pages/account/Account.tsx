import { Stack } from "@mantine/core";
import { UserRound } from "lucide-react";
import { useIdentity } from "@/api/hooks";
import { GRANT_COLUMNS } from "@/pages/settings/people/grants";
import { DataTable } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { ChangePassword } from "./ChangePassword";
import { Sessions } from "./Sessions";

export default function Account() {
  const { person, projects = [] } = useIdentity().data ?? {};
  if (!person) {
    return (
      <Page title="Your account">
        <Empty icon={UserRound} title="You are not signed in to an account">
          An admin invites people under Settings.
        </Empty>
      </Page>
    );
  }

  return (
    <Page title="Your account" about={`${person.name}, ${person.email}`}>
      <Stack gap={12} maw={1040}>
        <Panel flush title="Projects">
          <DataTable
            label="Your projects"
            rows={projects}
            columns={[{ title: "Project", cell: ({ project }) => project }, ...GRANT_COLUMNS]}
          />
        </Panel>
        <Sessions />
        {person.has_password && <ChangePassword email={person.email} />}
      </Stack>
    </Page>
  );
}
