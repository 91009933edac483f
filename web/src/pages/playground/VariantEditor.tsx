import { Autocomplete, Button, Group, Stack, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { capitalized } from "@/lib/format";
import { unique } from "@/lib/lists";
import { Confirm } from "@/ui/Confirm";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { WithCode } from "@/ui/WithCode";
import { FormatEditor, ToolsEditor } from "./JsonEditors";
import { MessagesEditor } from "./MessagesEditor";
import { ParametersEditor } from "./ParametersEditor";
import { isEdited, referenceOf, type Fields, type Variant } from "./variant";

interface Props {
  variant: Variant;
  /** What the server finds wrong with it. */
  fault?: string | null;
  /** Names or patterns of the models that have an endpoint. */
  models: string[];
  onChange: (fields: Fields) => void;
  onCopy?: () => void;
  onRemove?: () => void;
  /** The buttons that save it. */
  children: ReactNode;
}

export function VariantEditor({ variant, fault, models, onChange, onCopy, onRemove, children }: Props) {
  const { letter, fields, saved, prompt } = variant;
  const edit = (changes: Partial<Fields>) => onChange({ ...fields, ...changes });
  const hasEdits = isEdited(variant);

  const about = (
    <Group gap={6}>
      {prompt && (
        <Link to="/prompts/$name" params={{ name: prompt.name }} style={{ overflowWrap: "anywhere" }}>
          {referenceOf(variant)}
        </Link>
      )}
      {hasEdits && <Tag tone="warn">Unsaved</Tag>}
    </Group>
  );
  const actions = (
    <Group gap={6}>
      {onCopy && (
        <Button variant="default" size="compact-xs" title="Makes another variant, to compare with" onClick={onCopy}>
          Duplicate
        </Button>
      )}

      {onRemove && hasEdits && (
        <Confirm label="Remove" size="compact-xs" warning="Its edits are lost." onConfirm={onRemove} />
      )}
      {onRemove && !hasEdits && (
        <Button variant="default" size="compact-xs" onClick={onRemove}>
          Remove
        </Button>
      )}
    </Group>
  );

  return (
    <Panel title={`Variant ${letter}`} about={about} actions={actions}>
      <Stack gap={8}>
        <Autocomplete
          size="xs"
          aria-label="Model"
          leftSection={
            <Text c="dimmed" fz="xs">
              Model
            </Text>
          }
          leftSectionWidth={54}
          leftSectionPointerEvents="none"
          placeholder={models.join(", ")}
          spellCheck={false}
          data={unique([saved.model, ...models]).filter((model) => model && !model.includes("*"))}
          value={fields.model}
          onChange={(model) => edit({ model })}
        />
        <ParametersEditor parameters={fields.parameters} onChange={(parameters) => edit({ parameters })} />
        <MessagesEditor isTemplate messages={fields.messages} onChange={(messages) => edit({ messages })} />
        <ToolsEditor text={fields.tools} onChange={(tools) => edit({ tools })} />
        <FormatEditor text={fields.format} onChange={(format) => edit({ format })} />
        {fault && fields.model.trim() && (
          <Text role="alert" c="var(--bad)" style={{ overflowWrap: "anywhere" }}>
            <WithCode text={capitalized(fault)} />
          </Text>
        )}
        <Group gap={8}>
          {children}
          {hasEdits && <Confirm label="Revert" warning="Its edits are lost." onConfirm={() => onChange(saved)} />}
        </Group>
      </Stack>
    </Panel>
  );
}
