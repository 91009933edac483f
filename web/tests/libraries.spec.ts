import { libraries } from "../src/pages/overview/libraries";
import { ask, type Schemas } from "./support/api";
import { installAndRun } from "./support/libraries";
import { expect, test } from "./support/test";

const QUESTION = "What should I pack for Lisbon in May?";
const MESSAGES = `messages=[{"role": "user", "content": "${QUESTION}"}]`;
const CHAT = `chat.completions.create(model="gpt-4o-mini", ${MESSAGES})`;
const OPENAI = `import openai\nopenai.OpenAI().${CHAT}`;

/** For each library: the recording whose versions are installed, and an application that makes one call and ends. */
const APPLICATIONS: Record<string, [recording: string, code: string]> = {
  OpenInference: ["openinference", OPENAI],
  OpenTelemetry: ["otel-openai-latest", OPENAI],
  OpenLLMetry: ["openllmetry", OPENAI],
  Langfuse: ["langfuse", `openai.OpenAI().${CHAT}`],
  OpenLIT: ["openlit", OPENAI],
  "Vercel AI SDK": [
    "vercel-7",
    `import { openai } from "@ai-sdk/openai";
import { generateText } from "ai";
await generateText({ model: openai("gpt-4o-mini"), prompt: "${QUESTION}" });`,
  ],
  "OpenAI Agents": [
    "openinference-agents",
    `from agents import Agent, Runner
Runner.run_sync(Agent(name="desk", model="gpt-4o-mini"), "${QUESTION}")`,
  ],
  Anthropic: ["anthropic-sdk", `client.messages.create(model="claude-sonnet-4-5", max_tokens=300, ${MESSAGES})`],
  "Google ADK": [
    "google-adk",
    `import asyncio
from google.adk.agents import Agent
from google.adk.runners import InMemoryRunner
asyncio.run(InMemoryRunner(Agent(name="desk", model="gemini-2.5-flash")).run_debug("${QUESTION}"))`,
  ],
  LiteLLM: ["litellm", `litellm.completion(model="gpt-4o-mini", ${MESSAGES})`],
  "Pydantic AI": ["pydantic-ai", `Agent("openai:gpt-4o-mini").run_sync("${QUESTION}")`],
  "tellwhy SDK": ["openinference", `answer("${QUESTION}")`],
};

for (const name of Object.keys(libraries(""))) {
  test(`the first screen’s lines for ${name} bring a call with its tokens and text`, async ({ page, server }) => {
    const [recording, application] = APPLICATIONS[name]!;
    await page.goto(server);
    await page.getByRole("radiogroup").getByText(name, { exact: true }).click();
    await expect(page.getByRole("radio", { name, exact: true })).toBeChecked();
    const linesUnder = (name: RegExp) => page.getByRole("group", { name }).locator("pre").innerText();
    const install = await linesUnder(/^Install/);
    const setUp = await linesUnder(/^Paste/);

    const calls = await installAndRun(name, recording, install, `${setUp}\n\n${application}\n`);
    expect(calls).toHaveLength(1);
    const { input_tokens, output_tokens, answer } = calls[0]!;
    const { traces } = await ask<Schemas["TraceList"]>(server, "/traces");
    expect(traces).toMatchObject([{ question: QUESTION, answer, input_tokens, output_tokens, service: "my-app" }]);
    expect(Number(traces[0]?.cost_usd)).toBeGreaterThan(0);
  });
}
