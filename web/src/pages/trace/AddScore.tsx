import { Button, Group, Kbd, Stack, TextInput } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { api } from "@/api/client";
import { beginsAsNumber, numberProblem } from "@/lib/numbers";
import { Outcome } from "@/ui/Outcome";
import { refreshScores } from "./useTrace";

/** The name is kept from one trace to the next, for labelling many in a row. */
const NAME = "tellwhy-score-name";

/** Adds a person's score: S, a value, Enter. Its button stands beside `children`. */
export function AddScore({ traceId, children }: { traceId: string; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  const [problem, setProblem] = useState<string>();
  const button = useRef<HTMLButtonElement>(null);
  useHotkeys([["s", () => setOpen(true)]]);

  function close() {
    setOpen(false);
    setProblem(undefined);
    button.current?.focus();
  }

  const add = api.useMutation("post", "/api/v1/scores", {
    async onSuccess() {
      await refreshScores();
      close();
    },
  });

  function submit(form: HTMLFormElement) {
    const { name = "", value = "", reason } = Object.fromEntries(new FormData(form)) as Record<string, string>;
    const isNumber = beginsAsNumber(value);
    const problem = isNumber ? numberProblem(value) : undefined;
    setProblem(problem);
    if (problem) return;
    localStorage.setItem(NAME, name);
    const verdict = isNumber ? { value: Number(value) } : { label: value };
    add.mutate({ body: { trace_id: traceId, source: "human", name, reason: reason || undefined, ...verdict } });
  }

  // Escape closes the form, and not the drawer around it.
  const field = {
    size: "xs",
    autoComplete: "off",
    "data-mantine-stop-propagation": true,
    onKeyDown: (event: KeyboardEvent) => event.key === "Escape" && close(),
  } as const;

  return (
    <>
      <Group justify="space-between">
        {children}
        <Button
          ref={button}
          variant="default"
          size="xs"
          rightSection={<Kbd size="xs">S</Kbd>}
          onClick={() => setOpen(true)}
        >
          Add a score
        </Button>
      </Group>
      {isOpen && (
        <form
          onSubmit={(event) => {
            event.preventDefault();
            submit(event.currentTarget);
          }}
        >
          <Stack gap={6} p={10} bdrs={8} bg="var(--raised)">
            <Group gap={6} align="start" grow>
              <TextInput
                {...field}
                name="name"
                label="Name"
                required
                defaultValue={localStorage.getItem(NAME) ?? "quality"}
              />
              <TextInput
                {...field}
                name="value"
                label="Value"
                required
                pattern=".*\S.*"
                placeholder="0 to 1, or a label"
                autoFocus
                error={problem}
                onChange={() => setProblem(undefined)}
              />
            </Group>
            <Group gap={6} align="end">
              <TextInput {...field} name="reason" label="Reason" flex={1} />
              <Button type="submit" size="xs" loading={add.isPending}>
                Save
              </Button>
            </Group>
            {add.error && <Outcome of={add} />}
          </Stack>
        </form>
      )}
    </>
  );
}
