import { SegmentedControl } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { Panel } from "@/ui/Panel";
import { Snippet } from "@/ui/Snippet";

/** The line with which an application fetches the prompt. */
export function Fetching({ history }: { history: Schemas["PromptHistory"] }) {
  const [language, setLanguage] = useState("Python");
  const labels = history.labels.map(({ label }) => label);
  const name = JSON.stringify(history.name);
  const label = JSON.stringify(labels.includes("production") ? "production" : (labels[0] ?? "production"));
  const languages = (
    <SegmentedControl
      size="xs"
      aria-label="Language"
      data={["Python", "TypeScript"]}
      value={language}
      onChange={setLanguage}
    />
  );
  return (
    <Panel title="Fetch it" actions={languages}>
      <Snippet wraps>
        {language === "Python"
          ? `prompt = tellwhy.prompt(${name}, label=${label})`
          : `const prompt = await tellwhy.prompt(${name}, { label: ${label} });`}
      </Snippet>
    </Panel>
  );
}
