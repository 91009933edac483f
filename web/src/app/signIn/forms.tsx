import { Button, PasswordInput, Stack, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { problemOf } from "@/api/client";
import { signIn } from "@/api/session";
import { Outcome } from "@/ui/Outcome";

/** `isMain` is false where single sign-on is the usual way in. */
export function PasswordForm({ isMain }: { isMain: boolean }) {
  const [email, setEmail] = useState("");
  const [password, setPassword] = useState("");
  const attempt = useMutation({ mutationFn: signIn });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        attempt.mutate({ email: email.trim(), password });
      }}
    >
      <Stack>
        <TextInput
          label="E-mail"
          inputMode="email"
          autoComplete="username"
          autoCapitalize="none"
          autoFocus={isMain}
          required
          withAsterisk={false}
          value={email}
          onChange={({ target }) => setEmail(target.value)}
        />
        <PasswordInput
          label="Password"
          autoComplete="current-password"
          required
          withAsterisk={false}
          value={password}
          onChange={({ target }) => setPassword(target.value)}
        />
        {attempt.error && <Outcome of={attempt} />}
        <Button type="submit" variant={isMain ? "filled" : "default"} loading={attempt.isPending}>
          Sign in
        </Button>
      </Stack>
    </form>
  );
}

export function KeyForm() {
  const [key, setKey] = useState("");
  const attempt = useMutation({ mutationFn: signIn });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        attempt.mutate({ key });
      }}
    >
      <Stack>
        <PasswordInput
          label="Key"
          description="It starts a session. The browser does not keep the key."
          autoFocus
          value={key}
          onChange={({ target }) => setKey(target.value.trim())}
          error={attempt.error && problemOf(attempt.error).error}
        />
        <Button type="submit" disabled={!key} loading={attempt.isPending}>
          Sign in
        </Button>
      </Stack>
    </form>
  );
}
