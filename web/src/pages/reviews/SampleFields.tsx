import { Checkbox, Stack, Text, TextInput } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { FormFilter } from "./FormFilter";
import type { QueueDraft } from "./queueDraft";
import { describeSample } from "./words";

type Change = (changes: Partial<QueueDraft>) => void;

export function NewSample({ draft, problem, onChange }: { draft: QueueDraft; problem?: string; onChange: Change }) {
  return (
    <Stack gap="xs">
      <Checkbox
        label="Draw a random sample"
        description="From the stored traces, and from new ones as they come. Only the labels of a random sample correct the judge: traces that you pick do not stand for the rest. It cannot be added or changed later, only paused."
        checked={draft.isSampled}
        onChange={({ target }) => onChange({ isSampled: target.checked })}
      />
      {draft.isSampled && (
        <>
          <TextInput
            label="Share of traces, in percent"
            inputMode="decimal"
            value={draft.percent}
            error={problem}
            onChange={({ target }) => onChange({ percent: target.value })}
          />
          <div>
            <FormFilter name="Drawn from" filters={draft.where} onChange={(where) => onChange({ where })} />
            <Text fz="xs" c="dimmed" mt={4}>
              With a score or the outcome in the filter, the sample corrects no judge.
            </Text>
          </div>
        </>
      )}
    </Stack>
  );
}

export function StandingSample({
  queue,
  paused,
  onChange,
}: {
  queue: Schemas["Queue"];
  paused: boolean;
  onChange: Change;
}) {
  return (
    <Checkbox
      label="Pause the sample"
      description={describeSample(queue)}
      checked={paused}
      onChange={({ target }) => onChange({ paused: target.checked })}
    />
  );
}
