import { Button, Center, Code, PasswordInput, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { signIn } from "@/api/access";
import { api, problemOf } from "@/api/client";
import { NewSecrets } from "@/pages/settings/NewSecrets";
import { Panel } from "@/ui/Panel";
import { Brand } from "./Brand";

export function SignIn() {
  const [key, setKey] = useState("");
  const check = api.useMutation("get", "/api/v1/whoami", {
    onSuccess(identity) {
      if (identity?.role !== "ingest") signIn(key);
    },
  });
  const refusal = check.data?.role === "ingest" && "This key can only send traces. Use one that can read them.";

  return (
    <Center component="main" mih="100dvh" p="md">
      <title>Sign in · tellwhy</title>
      <Stack w={380} maw="100%" align="stretch">
        <Center>
          <Brand />
        </Center>
        <NewSecrets />
        <Panel>
          <form
            onSubmit={(event) => {
              event.preventDefault();
              check.mutate({ headers: { Authorization: `Bearer ${encodeURI(key)}` } });
            }}
          >
            <Stack p="xs">
              <Text component="h1" fz="xl" fw={600}>
                Sign in
              </Text>
              <PasswordInput
                label="Key"
                description="It is kept in this browser until you sign out."
                autoFocus
                value={key}
                onChange={(event) => setKey(event.target.value.trim())}
                error={check.error ? problemOf(check.error).error : refusal}
              />
              <Button type="submit" disabled={!key} loading={check.isPending}>
                Sign in
              </Button>
            </Stack>
          </form>
        </Panel>
        <Text c="dimmed" ta="center" fz="xs">
          On the server’s machine, this makes one:
          <br />
          <Code>tellwhy keys create --role admin --name NAME</Code>
        </Text>
      </Stack>
    </Center>
  );
}
