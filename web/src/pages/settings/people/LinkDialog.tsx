import { Button, Group, Stack, Text } from "@mantine/core";
import { SERVER_URL } from "@/api/address";
import type { Schemas } from "@/api/client";
import { moment } from "@/lib/format";
import { Dialog } from "@/ui/Dialog";
import { Snippet } from "@/ui/Snippet";

export function LinkDialog({ link, onClose }: { link: Schemas["InvitationLink"]; onClose: () => void }) {
  return (
    <Dialog opened title={link.kind === "reset" ? "Link to a new password" : "Invitation link"} onClose={onClose}>
      <Stack gap="sm">
        <Text style={{ overflowWrap: "anywhere" }}>
          tellwhy sends no e-mail, so give this to <b>{link.email}</b> yourself, and to nobody else. It works once,
          until {moment(link.expires_time)}, and is not shown again.
        </Text>
        <Snippet wraps>{link.url ?? SERVER_URL + link.path}</Snippet>
        <Group justify="end">
          <Button size="xs" onClick={onClose}>
            I have copied it
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
