import { Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { api, client, dataOf, problemOf, queryClient } from "@/api/client";
import { ConfirmLoss } from "@/ui/ConfirmLoss";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { useDraft, type Edits } from "./drafts";
import { placeOf, type Place, type Table } from "./place";
import { SaveRow } from "./SaveRow";
import { isUnchanged, readEdit, type Setting } from "./setting";
import { SettingInput } from "./SettingInput";

interface Props {
  /** It also names the form's draft. */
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
  const saved: Edits = { ...(query.data && place.read(query.data)) };
  const draft = useDraft(title);
  const [problems, setProblems] = useState<Record<string, string | undefined>>({});
  const save = useMutation({
    mutationFn: ({ patch, yes }: { patch: Edits; edits: Edits; yes?: boolean }) =>
      client.PATCH("/api/v1/settings", { body: patch, params: { query: { yes } } }).then(dataOf),
    onSuccess(project, { edits }) {
      // The reply has what is now in force, such as the default of a box that was emptied.
      queryClient.setQueryData(api.queryOptions("get", "/api/v1/settings").queryKey, project);
      draft.forget(edits);
      // A setting may change any answer: a verdict, a cost per success, or which traces are left.
      void queryClient.invalidateQueries();
    },
  });
  const refusal = save.error && problemOf(save.error);
  const loss = refusal?.code === "needs_confirmation" ? refusal.error : undefined;

  function submit() {
    const changes = settings.map((setting) => ({ name: setting.name, ...readEdit(setting, draft.edits, saved) }));
    setProblems(Object.fromEntries(changes.map(({ name, problem }) => [name, problem])));
    if (changes.some(({ problem }) => problem)) return save.reset();
    const patch = Object.fromEntries(changes.map(({ name, value }) => [name, value]));
    save.mutate({ patch: place.patch(patch), edits: draft.edits });
  }

  function edit(setting: Setting, value: unknown) {
    draft.edit(setting.name, isUnchanged(setting, value, saved[setting.name]) ? undefined : value);
    setProblems({ ...problems, [setting.name]: undefined });
  }

  function discard() {
    draft.discard();
    setProblems({});
    save.reset();
  }

  return (
    <Panel title={title} about={about} actions={actions}>
      <Loaded query={query}>
        {() => (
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
                    saved={saved[setting.name]}
                    edit={draft.edits[setting.name]}
                    problem={problems[setting.name]}
                    onChange={(value) => edit(setting, value)}
                  />
                ))}
              </div>
              <SaveRow
                action={action}
                isEdited={draft.isEdited}
                saving={loss ? { ...save, error: null } : save}
                onDiscard={discard}
              />
            </Stack>
          </form>
        )}
      </Loaded>
      <ConfirmLoss
        loss={loss}
        onCancel={save.reset}
        onConfirm={() => save.variables && save.mutate({ ...save.variables, yes: true })}
      />
    </Panel>
  );
}
