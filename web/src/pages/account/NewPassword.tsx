import { PasswordInput, type PasswordInputProps } from "@mantine/core";

const SHORTEST = 10;

/** The browser refuses a short one before it is sent. */
export function NewPassword(props: PasswordInputProps) {
  return (
    <PasswordInput
      label="New password"
      description={`At least ${SHORTEST} characters`}
      inputWrapperOrder={["label", "input", "description"]}
      autoComplete="new-password"
      minLength={SHORTEST}
      required
      withAsterisk={false}
      {...props}
    />
  );
}
