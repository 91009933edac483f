import { Button, Group, PasswordInput, Stack } from "@mantine/core";
import { useState } from "react";
import { api, refresh } from "@/api/client";
import { Outcome } from "@/ui/Outcome";
import { Panel } from "@/ui/Panel";
import { NewPassword } from "./NewPassword";

const EMPTY = { current: "", new: "" };

export function ChangePassword({ email }: { email: string }) {
  const [body, setBody] = useState(EMPTY);
  const change = api.useMutation("post", "/api/v1/account/password", {
    gcTime: 0,
    onSuccess() {
      setBody(EMPTY);
      return refresh("/api/v1/account/sessions");
    },
  });

  return (
    <Panel title="Password" about="Changing it signs you out of every other browser">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          change.mutate({ body });
        }}
      >
        {/* This tells a password manager whose password it is. */}
        <input hidden readOnly autoComplete="username" value={email} />
        <Stack>
          <div className="columns" style={{ "--column": "18rem" }}>
            <PasswordInput
              label="Current password"
              autoComplete="current-password"
              required
              withAsterisk={false}
              value={body.current}
              onChange={({ target }) => setBody({ ...body, current: target.value })}
            />
            <NewPassword value={body.new} onChange={({ target }) => setBody({ ...body, new: target.value })} />
          </div>
          <Group>
            <Button type="submit" size="xs" loading={change.isPending}>
              Change password
            </Button>
            <Outcome of={change} done="Changed" />
          </Group>
        </Stack>
      </form>
    </Panel>
  );
}
