import { api, queryClient } from "@/api/client";
import { Confirm } from "@/ui/Confirm";
import { Outcome } from "@/ui/Outcome";
import { APIS } from "./apis";
import type { Setting } from "./setting";
import { SettingsForm } from "./SettingsForm";

const SETTINGS: Setting[] = [
  { name: "models", input: "list", label: "Models", about: "Names, or patterns such as gpt-4.1*" },
  { name: "api", input: APIS, label: "API" },
  { name: "url", input: "text", label: "Address", about: "By default, the provider’s own" },
  {
    name: "key",
    input: "secret",
    label: "Provider’s key",
    about: "It is forgotten when the API or the address changes",
  },
  { name: "calls_a_minute", input: "count", label: "Calls a minute" },
];

export function Endpoints() {
  const names = Object.keys(api.useQuery("get", "/api/v1/settings").data?.endpoints ?? {});

  function check(name: unknown) {
    if (typeof name !== "string" || !name.trim()) return "Give it a name.";
    return names.includes(name.trim()) ? `There is already an endpoint “${name.trim()}”.` : undefined;
  }

  return (
    <>
      {names.map((name) => (
        <Endpoint key={name} name={name} />
      ))}
      <SettingsForm
        title="New endpoint"
        about="A call is sent again, with its redacted text, only to the endpoint that has its model"
        action="Add endpoint"
        table={{
          read: () => ({ api: "openai", models: [] }),
          patch: ({ name, ...endpoint }) => ({ endpoints: { [String(name).trim()]: endpoint } }),
        }}
        settings={[{ name: "name", input: "text", label: "Name", check }, ...SETTINGS]}
      />
    </>
  );
}

function Endpoint({ name }: { name: string }) {
  const remove = api.useMutation("patch", "/api/v1/settings", { onSuccess: () => queryClient.invalidateQueries() });
  const patch = (changes: object | null) => ({ endpoints: { [name]: changes } });
  return (
    <SettingsForm
      title={`Endpoint ${name}`}
      actions={
        <>
          {remove.error && <Outcome of={remove} />}
          <Confirm
            label="Remove"
            warning="Its key is forgotten, and calls to its models can no longer be replayed."
            loading={remove.isPending}
            onConfirm={() => remove.mutate({ body: patch(null) })}
          />
        </>
      }
      table={{ read: (project) => project.endpoints?.[name], patch }}
      settings={SETTINGS}
    />
  );
}
