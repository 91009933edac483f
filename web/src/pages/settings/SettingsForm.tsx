import { Button, Group, NumberInput, Select, Stack, TagsInput, TextInput, type InputWrapperProps } from "@mantine/core";
import { useState } from "react";
import { api, refresh } from "@/api/client";
import { Loaded } from "@/ui/Loaded";
import { Outcome } from "@/ui/Outcome";
import { Panel } from "@/ui/Panel";

export interface Setting {
  name: string;
  label: string;
  about?: string;
  /** A secret is never shown. A map is a choice, from each label to its value. */
  input: "number" | "text" | "secret" | "list" | Record<string, string | boolean>;
}

interface Props {
  title: string;
  about?: string;
  /** The table of the project's settings that these are in, if they are not at its top. */
  table?: "alerts" | "judge";
  settings: Setting[];
}

/** Edits some of the project's settings, and sends only those that were changed. */
export function SettingsForm({ title, about, table, settings }: Props) {
  const query = api.useQuery("get", "/api/v1/settings");
  const [edits, setEdits] = useState<Record<string, unknown>>({});
  const save = api.useMutation("patch", "/api/v1/settings", {
    onSuccess: () => refresh("/api/v1/settings").then(() => setEdits({})),
  });
  const isEdited = Object.keys(edits).length > 0;

  return (
    <Panel title={title} about={about}>
      <Loaded query={query}>
        {(project) => {
          const values: Record<string, unknown> = { ...(table ? project[table] : project), ...edits };
          return (
            <form
              onSubmit={(event) => {
                event.preventDefault();
                save.mutate({ body: table ? { [table]: edits } : edits });
              }}
            >
              <Stack>
                <div className="columns" style={{ "--column": "18rem" }}>
                  {settings.map((setting) => (
                    <Input
                      key={setting.name}
                      setting={setting}
                      value={values[setting.name]}
                      isEdited={setting.name in edits}
                      onChange={(value) => setEdits({ ...edits, [setting.name]: value })}
                    />
                  ))}
                </div>
                <Group>
                  <Button type="submit" size="xs" disabled={!isEdited} loading={save.isPending}>
                    Save
                  </Button>
                  {(save.error || !isEdited) && <Outcome of={save} />}
                </Group>
              </Stack>
            </form>
          );
        }}
      </Loaded>
    </Panel>
  );
}

interface InputProps {
  setting: Setting;
  value: unknown;
  isEdited: boolean;
  onChange: (value: unknown) => void;
}

/** With the description last, the boxes of a row stay level. */
const ORDER: InputWrapperProps["inputWrapperOrder"] = ["label", "input", "description"];

function Input({ setting: { label, about, input }, value, isEdited, onChange }: InputProps) {
  const common = { label, description: about, inputWrapperOrder: ORDER };
  const text = typeof value === "string" ? value : "";
  switch (input) {
    case "number":
      // In a merge patch, null puts a setting back to its default.
      return (
        <NumberInput
          {...common}
          hideControls
          allowNegative={false}
          defaultValue={typeof value === "number" ? value : ""}
          onChange={(typed) => onChange(typed === "" ? null : Number(typed))}
        />
      );
    case "list":
      return <TagsInput {...common} splitChars={[]} value={value as string[] | undefined} onChange={onChange} />;
    case "text":
      return <TextInput {...common} value={text} onChange={({ target }) => onChange(target.value)} />;
    case "secret":
      return (
        <TextInput
          {...common}
          type="password"
          autoComplete="new-password"
          placeholder={text ? "Set, and never shown" : "Not set"}
          value={isEdited ? text : ""}
          onChange={({ target }) => onChange(target.value)}
        />
      );
    default:
      return (
        <Select
          {...common}
          data={Object.keys(input)}
          value={Object.keys(input).find((choice) => input[choice] === value)}
          onChange={(choice) => choice && onChange(input[choice])}
        />
      );
  }
}
