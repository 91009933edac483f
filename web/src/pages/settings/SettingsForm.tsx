import { Button, Group, Stack } from "@mantine/core";
import { useState, type ReactNode } from "react";
import { api, problemOf, queryClient } from "@/api/client";
import { ConfirmLoss } from "@/ui/ConfirmLoss";
import { Loaded } from "@/ui/Loaded";
import { Outcome } from "@/ui/Outcome";
import { Panel } from "@/ui/Panel";
import { placeOf, type Place, type Table } from "./place";
import { readEdit, type Setting } from "./setting";
import { SettingInput } from "./SettingInput";

interface Props {
  title: string;
  about?: string;
  actions?: ReactNode;
  /** Where in the project's settings these are, if they are not at its top. */
  table?: Table | Place;
  settings: Setting[];
  /** What the button says. */
  action?: string;
}

/** Edits some of the project's settings, and sends only those that were changed. */
export function SettingsForm({ title, about, actions, table, settings, action = "Save" }: Props) {
  const place = placeOf(table);
  const query = api.useQuery("get", "/api/v1/settings");
  const [edits, setEdits] = useState<Record<string, unknown>>({});
  const [problems, setProblems] = useState<Record<string, string | undefined>>({});
  const save = api.useMutation("patch", "/api/v1/settings", {
    // A setting may change any answer: a verdict, a cost per success, or which traces are left.
    onSuccess: () => queryClient.invalidateQueries().then(() => setEdits({})),
  });
  const isEdited = Object.keys(edits).length > 0;
  const refusal = save.error && problemOf(save.error);
  const loss = refusal?.code === "needs_confirmation" ? refusal.error : undefined;

  function submit() {
    const changes = settings
      .filter(({ name, check }) => name in edits || check)
      .map((setting) => ({ name: setting.name, ...readEdit(setting, edits[setting.name]) }));
    setProblems(Object.fromEntries(changes.map(({ name, problem }) => [name, problem])));
    if (changes.some(({ problem }) => problem)) return save.reset();
    const patch = Object.fromEntries(changes.map(({ name, value }) => [name, value]));
    save.mutate({ body: place.patch(patch) });
  }

  function edit(name: string, value: unknown) {
    setEdits({ ...edits, [name]: value });
    setProblems({ ...problems, [name]: undefined });
  }

  return (
    <Panel title={title} about={about} actions={actions}>
      <Loaded query={query}>
        {(project) => {
          const values: Record<string, unknown> = { ...place.read(project), ...edits };
          return (
            <form
              onSubmit={(event) => {
                event.preventDefault();
                submit();
              }}
            >
              <Stack>
                <div className="columns" style={{ "--column": "18rem" }}>
                  {settings.map((setting) => (
                    <SettingInput
                      key={setting.name}
                      setting={setting}
                      value={values[setting.name]}
                      isEdited={setting.name in edits}
                      problem={problems[setting.name]}
                      onChange={(value) => edit(setting.name, value)}
                    />
                  ))}
                </div>
                <Group>
                  <Button type="submit" size="xs" disabled={!isEdited} loading={save.isPending}>
                    {action}
                  </Button>
                  {!loss && (save.error || !isEdited) && <Outcome of={save} />}
                </Group>
              </Stack>
            </form>
          );
        }}
      </Loaded>
      <ConfirmLoss
        loss={loss}
        onCancel={save.reset}
        onConfirm={() => save.variables && save.mutate({ ...save.variables, params: { query: { yes: true } } })}
      />
    </Panel>
  );
}
