import { Text } from "@mantine/core";
import { problemOf } from "@/api/client";

/** How a change went: the server's refusal, or a word that it was made. */
export function Outcome({ of, done = "Saved" }: { of: { error: unknown; isSuccess: boolean }; done?: string }) {
  return (
    <Text role="status" c={of.error ? "var(--bad)" : "var(--good)"} style={{ whiteSpace: "pre-wrap" }}>
      {of.error ? problemOf(of.error).error : of.isSuccess && done}
    </Text>
  );
}
