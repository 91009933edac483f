import { Stack } from "@mantine/core";
import { api, refresh } from "@/api/client";
import { JudgeStatus } from "@/pages/scores/JudgeStatus";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";
import { APIS } from "./apis";
import { Rubric, RUBRIC_FORM } from "./Rubric";
import { SettingsForm } from "./SettingsForm";
import { TomlForm } from "./TomlForm";

const EXAMPLE = `name = "politeness"
about = "trace" # or "step" or "session"
needs = ["question", "answer"]
task = "Is the answer polite?"
levels = ["It is rude.", "It is curt.", "It is polite."]`;

export function Rubrics() {
  const rubrics = api.useQuery("get", "/api/v1/rubrics");
  const add = api.useMutation("post", "/api/v1/rubrics", {
    onSuccess: () => Promise.all([rubrics.refetch(), refresh("/api/v1/settings")]),
  });

  return (
    <>
      <SettingsForm
        title="Judge"
        about="It is sent the redacted text of the traces that it scores"
        table="judge"
        settings={[
          { name: "model", input: "text", label: "Model", unset: "None, so nothing is judged" },
          { name: "api", input: APIS, label: "API" },
          {
            name: "url",
            input: "text",
            label: "Address",
            unset: "The default",
            about: "By default, an endpoint that has the model, or the provider’s own",
          },
          { name: "key", input: "secret", label: "Provider’s key", sentTo: ["api", "url"] },
          { name: "rate", input: "number", label: "Share of traces to judge" },
          { name: "daily_usd", input: "number", label: "Daily budget, in dollars" },
          {
            name: "session_idle_minutes",
            input: "number",
            label: "Minutes until a session is idle",
            about: "It is judged then, and again if it goes on",
          },
          { name: "rubrics", input: "list", label: "Rubrics to score by" },
        ]}
      />
      <JudgeStatus />
      <Panel title="Rubrics" about="Every version is kept">
        <Loaded query={rubrics}>
          {({ rubrics }) => (
            <Stack gap={6}>
              {rubrics.map((rubric) => (
                <Rubric key={rubric.id} rubric={rubric} />
              ))}
            </Stack>
          )}
        </Loaded>
      </Panel>
      <Panel
        title="New rubric"
        about="Or a new version of one. Its levels go from the worst to the best. One that classifies has labels instead"
      >
        <TomlForm
          label={RUBRIC_FORM}
          example={EXAMPLE}
          action="Add rubric"
          onSave={(text) => add.mutateAsync({ body: { text } })}
        />
      </Panel>
    </>
  );
}
