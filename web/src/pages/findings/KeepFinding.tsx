import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Bookmark } from "lucide-react";
import { refresh } from "@/api/client";
import { Outcome } from "@/ui/Outcome";

/** `ask` repeats the page's request without `keep=false`, which makes the server store its answer. */
export function KeepFinding({ ask }: { ask: () => Promise<{ error?: unknown }> }) {
  const keep = useMutation({
    async mutationFn() {
      const { error } = await ask();
      // eslint-disable-next-line @typescript-eslint/only-throw-error -- `Outcome` reads the server's refusal as it came.
      if (error) throw error;
    },
    onSuccess: () => refresh("/api/v1/findings"),
  });

  return (
    <>
      <Outcome of={keep} done="Kept" />
      <Button
        variant="default"
        size="xs"
        leftSection={<Bookmark />}
        loading={keep.isPending}
        onClick={() => keep.mutate()}
      >
        Keep as a finding
      </Button>
    </>
  );
}
