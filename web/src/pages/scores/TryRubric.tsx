import { Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useState } from "react";
import { api, refresh } from "@/api/client";
import { Dialog } from "@/ui/Dialog";
import { Outcome } from "@/ui/Outcome";
import { tomlOf } from "./rubricToml";
import { TrialResult } from "./TrialResult";

/** How many disagreements are tried. As many agreements are tried too. */
const LIMIT = 20;

/** The edit and its result, which was paid for, outlast the dialog. */
export function TryRubric({ name, where }: { name: string; where: string[] }) {
  const [isOpen, { open, close }] = useDisclosure();
  const [edited, setEdited] = useState<string>();
  const rubric = api.useQuery("get", "/api/v1/rubrics").data?.rubrics.findLast((rubric) => rubric.name === name);
  const add = api.useMutation("post", "/api/v1/rubrics", {
    onSuccess: () => Promise.all([refresh("/api/v1/rubrics"), refresh("/api/v1/settings")]),
  });
  const trial = api.useMutation("post", "/api/v1/rubric-trial", { onMutate: add.reset });
  // A score from outside has no rubric here, and a trial judges whole traces.
  if (!rubric || (rubric.about ?? "trace") !== "trace") return null;

  const text = edited ?? tomlOf(rubric);
  const isTried = !!trial.data && trial.variables.body.text === text;
  const isLive = add.isSuccess && add.variables.body.text === text;

  return (
    <>
      <Button variant="default" size="xs" onClick={open}>
        Try an edited rubric
      </Button>
      <Dialog opened={isOpen} onClose={close} size="xl" title="Try an edited rubric">
        <Stack gap="sm">
          <Text c="dimmed">
            The judge scores up to {LIMIT} of the disagreements again, and up to {LIMIT} traces on which it agreed with
            people. You pay for those calls. No score is stored.
          </Text>
          <Textarea
            data-autofocus
            aria-label="The rubric, in TOML"
            autosize
            minRows={7}
            maxRows={16}
            spellCheck={false}
            classNames={{ input: "mono" }}
            value={text}
            onChange={({ target }) => setEdited(target.value)}
          />
          {!!trial.error && <Outcome of={trial} />}
          <Group justify="end" gap={8}>
            {(isLive || !!add.error) && <Outcome of={add} done="It is live. Scores given so far keep their version." />}
            {trial.data && !isTried && <Text c="dimmed">The result below is from before your last edit.</Text>}
            <Button
              variant={isTried ? "default" : "filled"}
              size="xs"
              loading={trial.isPending}
              onClick={() => trial.mutate({ body: { text, where, limit: LIMIT } })}
            >
              Try it
            </Button>
            {isTried && !isLive && (
              <Button size="xs" loading={add.isPending} onClick={() => add.mutate({ body: { text } })}>
                Make it live
              </Button>
            )}
          </Group>
          {trial.data && <TrialResult trial={trial.data} />}
        </Stack>
      </Dialog>
    </>
  );
}
