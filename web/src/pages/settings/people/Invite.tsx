import { Button, Group, Stack, TextInput } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { api, refresh, type Schemas } from "@/api/client";
import { useIdentity } from "@/api/hooks";
import { isKeyless } from "@/api/identity";
import { Outcome } from "@/ui/Outcome";
import { Panel } from "@/ui/Panel";
import { Notice } from "@/ui/Tag";
import { GrantInputs } from "./GrantInputs";
import { readGrant, type Grant } from "./grants";

export function Invite({ onLink }: { onLink: (link: Schemas["InvitationLink"]) => void }) {
  const isFirst = isKeyless(useIdentity().data);
  const [email, setEmail] = useState("");
  const [grant, setGrant] = useState<Grant>({ role: isFirst ? "admin" : "text" });
  const invite = api.useMutation("post", "/api/v1/invitations", {
    onSuccess(link) {
      onLink(link);
      setEmail("");
      return refresh("/api/v1/people");
    },
  });

  return (
    <Panel title="Invite someone" about="You get a link to give them, which is valid for 7 days">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          invite.mutate({ body: { email, ...readGrant(grant) } });
        }}
      >
        <Stack gap="sm">
          {isFirst && (
            <Notice tone="warn" icon={<TriangleAlert />}>
              Once the first invitation is accepted, everyone must sign in and exporters need a key. So invite yourself
              first, as an admin.
            </Notice>
          )}
          <Group align="end" gap={8}>
            <TextInput
              label="E-mail"
              type="email"
              autoComplete="off"
              required
              value={email}
              onChange={({ target }) => setEmail(target.value)}
              flex="1 1 14rem"
            />
            <GrantInputs inRow grant={grant} onChange={setGrant} />
            <Button type="submit" loading={invite.isPending}>
              Invite
            </Button>
          </Group>
          {invite.error && <Outcome of={invite} />}
        </Stack>
      </form>
    </Panel>
  );
}
