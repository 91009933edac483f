import { Button } from "@mantine/core";
import { api, type Schemas } from "@/api/client";
import { moment } from "@/lib/format";
import { DataTable } from "@/ui/DataTable";
import { Loaded } from "@/ui/Loaded";
import { Outcome } from "@/ui/Outcome";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { browserName } from "./browserName";

export function Sessions() {
  const list = api.useQuery("get", "/api/v1/account/sessions", {}, { staleTime: 0, gcTime: 0 });
  const end = api.useMutation("delete", "/api/v1/account/sessions/{id}", { onSettled: () => list.refetch() });
  const state = ({ id, is_current }: Schemas["BrowserSession"]) =>
    is_current ? (
      <Tag tone="good">this browser</Tag>
    ) : (
      <Button variant="default" size="xs" onClick={() => end.mutate({ params: { path: { id } } })}>
        End session
      </Button>
    );

  return (
    <Panel flush title="Where you are signed in" actions={<Outcome of={end} done="Ended" />}>
      <Loaded query={list}>
        {({ sessions }) => (
          <DataTable
            label="Your sessions"
            rows={sessions}
            columns={[
              { title: "Browser", cell: ({ user_agent }) => <span title={user_agent}>{browserName(user_agent)}</span> },
              { title: "Since", cell: ({ created_time }) => moment(created_time) },
              { title: "Until", minor: true, cell: ({ expires_time }) => moment(expires_time) },
              { title: "State", numeric: true, cell: state },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
