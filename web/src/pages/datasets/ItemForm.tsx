import { Button, Checkbox, Group, Stack, Textarea } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { Facts } from "@/ui/Facts";
import { Outcome } from "@/ui/Outcome";
import { DatasetName } from "./DatasetName";
import { draftOf, draftOfFields, readFields, readValue, type Draft } from "./draft";
import { Images } from "./Images";
import { SourceLink } from "./ItemParts";
import { useEditDataset } from "./queries";
import { SplitInput } from "./SplitInput";

interface Props {
  /** Without one, the form asks for it. */
  dataset?: string;
  /** Without one, the form makes a new item. */
  item?: Schemas["DatasetItem"];
  readOnly?: boolean;
  onDone: (edited: Schemas["DatasetEdited"]) => void;
}

export function ItemForm({ dataset, item, readOnly, onDone }: Props) {
  const [name, setName] = useState(dataset ?? "");
  const [drafts, setDrafts] = useState(() => ({
    input: draftOf(item?.input),
    expected: draftOf(item?.expected),
    variables: draftOfFields(item?.variables),
    metadata: draftOfFields(item?.metadata),
  }));
  const [images, setImages] = useState(item?.images ?? []);
  const [split, setSplit] = useState(item?.split ?? "");
  const edit = useEditDataset();

  const read = {
    input: readValue(drafts.input),
    expected: readValue(drafts.expected),
    variables: readFields(drafts.variables),
    metadata: readFields(drafts.metadata),
  };
  const hasInput = read.input.value != null || images.length > 0;
  const isValid = !!name.trim() && hasInput && !Object.values(read).some(({ problem }) => problem);
  const box = (field: keyof typeof drafts) => ({
    draft: drafts[field],
    problem: read[field].problem,
    readOnly,
    onChange: (draft: Draft) => setDrafts({ ...drafts, [field]: draft }),
  });

  const send = (body: Schemas["ItemChanges"]) =>
    edit.mutate({ params: { path: { name: name.trim() } }, body }, { onSuccess: onDone });
  function save() {
    const changed = {
      id: item?.id,
      input: read.input.value ?? "",
      expected: read.expected.value,
      variables: read.variables.value,
      metadata: read.metadata.value,
      images,
      split: split.trim() || undefined,
    };
    send({ items: [changed] });
  }

  return (
    <Stack gap="sm">
      {dataset === undefined && <DatasetName value={name} onChange={setName} />}
      {item && (
        <Facts
          facts={[
            ["Id", item.id],
            ["Last changed in version", item.version],
            ["From", item.trace_id && <SourceLink key="source" item={item} />],
          ]}
        />
      )}
      <ValueBox label="Input" about="A prompt’s {{input}}" mayBeText {...box("input")} />
      <ValueBox
        label="Expected answer"
        about="What exact, contains, regex and json look for"
        mayBeText
        {...box("expected")}
      />
      <div className="columns" style={{ "--column": "16rem" }}>
        <ValueBox label="Variables" about="A JSON object of the prompt’s other variables" {...box("variables")} />
        <ValueBox label="Metadata" about="A JSON object of your own notes" {...box("metadata")} />
      </div>
      <Images images={images} onChange={readOnly ? undefined : setImages} />
      <SplitInput dataset={name} readOnly={readOnly} value={split} onChange={setSplit} />
      {edit.error && <Outcome of={edit} />}
      {!readOnly && (
        <Group gap={8}>
          {item && (
            <Button variant="default" size="xs" disabled={edit.isPending} onClick={() => send({ remove: [item.id] })}>
              Remove the item
            </Button>
          )}
          <small className="muted">Each edit makes a new version, and the earlier ones are kept.</small>
          <Button size="xs" ml="auto" disabled={!isValid} loading={edit.isPending} onClick={save}>
            Save
          </Button>
        </Group>
      )}
    </Stack>
  );
}

interface BoxProps {
  label: string;
  about: string;
  draft: Draft;
  problem?: string;
  mayBeText?: boolean;
  readOnly?: boolean;
  onChange: (draft: Draft) => void;
}

function ValueBox({ label, about, draft, problem, mayBeText, readOnly, onChange }: BoxProps) {
  return (
    <div style={{ position: "relative" }}>
      <Textarea
        label={label}
        description={about}
        data-autofocus={label === "Input" || undefined}
        rows={mayBeText ? 3 : 5}
        resize="vertical"
        readOnly={readOnly}
        classNames={{ input: draft.isJson ? "mono" : undefined }}
        value={draft.text}
        error={problem}
        onChange={({ target }) => onChange({ ...draft, text: target.value })}
      />
      {mayBeText && !readOnly && (
        <Checkbox
          size="xs"
          pos="absolute"
          top={4}
          right={0}
          label="JSON"
          aria-label={`${label} is JSON`}
          checked={draft.isJson}
          onChange={({ target }) => onChange({ ...draft, isJson: target.checked })}
        />
      )}
    </div>
  );
}
