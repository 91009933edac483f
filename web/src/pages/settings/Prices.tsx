import { Group } from "@mantine/core";
import { api, queryClient } from "@/api/client";
import { money, plural } from "@/lib/format";
import { Confirm } from "@/ui/Confirm";
import { Loaded } from "@/ui/Loaded";
import { Outcome } from "@/ui/Outcome";
import { Panel } from "@/ui/Panel";
import { SettingsForm } from "./SettingsForm";
import { TomlForm } from "./TomlForm";

const EXAMPLE = `[[model]]
name = "llama-3.3-*"
input = 0.20    # dollars for a million tokens
output = 0.60`;

export function Prices() {
  const prices = api.useQuery("get", "/api/v1/prices");
  const save = api.useMutation("put", "/api/v1/prices/file", {
    // After a conflict, this brings the other version.
    onSettled: () => prices.refetch(),
  });
  const reprice = api.useMutation("post", "/api/v1/reprice", { onSuccess: () => queryClient.invalidateQueries() });
  const repriced =
    reprice.data && `${plural(reprice.data.changed_traces, "trace")} changed, by ${money(reprice.data.change_usd)}`;

  return (
    <>
      <Panel
        title="Price file"
        about={prices.data && `Your own models, discounts and paid tools, on top of ${prices.data.list}`}
      >
        {/* A save that fails must leave its draft on the page, though the fetch after it fails too. */}
        <Loaded query={{ ...prices, error: prices.data ? null : prices.error }}>
          {({ file }) => (
            <TomlForm
              label="Prices, in TOML"
              saved={file ?? ""}
              example={EXAMPLE}
              action="Save prices"
              onSave={(text, replaces) => save.mutateAsync({ body: { text: text.trim() ? text : null, replaces } })}
            />
          )}
        </Loaded>
      </Panel>
      <Panel title="Stored traces" about="They keep the prices of their time until they are billed again">
        <Group>
          <Confirm
            label="Reprice"
            warning="This bills every stored trace again, at the prices in use."
            loading={reprice.isPending}
            onConfirm={() => reprice.mutate({})}
          />
          {reprice.isPending ? "Billing…" : <Outcome of={reprice} done={repriced} />}
        </Group>
      </Panel>
      <SettingsForm
        title="Cost per success"
        settings={[
          {
            name: "success",
            input: "list",
            label: "A successful trace passes",
            about: "Filters, such as score.faithfulness>=0.75",
          },
        ]}
      />
    </>
  );
}
