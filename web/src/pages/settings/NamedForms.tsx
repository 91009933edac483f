import { api, queryClient } from "@/api/client";
import { Confirm } from "@/ui/Confirm";
import { Outcome } from "@/ui/Outcome";
import { useDraft } from "./drafts";
import type { Setting } from "./setting";
import { SettingsForm } from "./SettingsForm";

interface Props {
  table: "endpoints" | "forward";
  /** What one entry is called, with a capital. */
  noun: string;
  /** Said above a new entry. */
  about: string;
  /** What removing an entry does. */
  warning: string;
  settings: Setting[];
  /** What a new entry's form begins with. */
  defaults: object;
}

/** A table of settings whose entries the user names: a form for each, and one for a new entry. */
export function NamedForms(props: Props) {
  const { table, about, settings, defaults } = props;
  const noun = props.noun.toLowerCase();
  const names = Object.keys(api.useQuery("get", "/api/v1/settings").data?.[table] ?? {});

  function check(name: unknown) {
    if (typeof name !== "string" || !name.trim()) return "Give it a name.";
    return names.includes(name.trim()) ? `The name “${name.trim()}” is taken.` : undefined;
  }

  return (
    <>
      {names.map((name) => (
        <Entry key={name} {...props} name={name} />
      ))}
      <SettingsForm
        title={`New ${noun}`}
        about={about}
        action={`Add ${noun}`}
        table={{ read: () => defaults, patch: ({ name, ...entry }) => ({ [table]: { [String(name)]: entry } }) }}
        settings={[{ name: "name", input: "text", label: "Name", check }, ...settings]}
      />
    </>
  );
}

function Entry({ table, noun, warning, settings, name }: Props & { name: string }) {
  const title = `${noun} ${name}`;
  const draft = useDraft(title);
  const remove = api.useMutation("patch", "/api/v1/settings", {
    onSuccess() {
      draft.discard();
      return queryClient.invalidateQueries();
    },
  });
  const patch = (changes: object | null) => ({ [table]: { [name]: changes } });
  return (
    <SettingsForm
      title={title}
      actions={
        <>
          {remove.error && <Outcome of={remove} />}
          <Confirm
            label="Remove"
            warning={warning}
            loading={remove.isPending}
            onConfirm={() => remove.mutate({ body: patch(null) })}
          />
        </>
      }
      table={{ read: (project) => project[table]?.[name], patch }}
      settings={settings}
    />
  );
}
