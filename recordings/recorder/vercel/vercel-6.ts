import { embedMany, generateText, stepCountIs, streamText } from "ai-6";
import { createAnthropic } from "anthropic-6";
import { createOpenAI } from "openai-6";

import { EMBEDDER, IDENTITY, MOCK_URL, play, SYSTEM, type Request } from "./scenarios.ts";

const openai = createOpenAI({ baseURL: `${MOCK_URL}/v1` });
const anthropic = createAnthropic({ baseURL: `${MOCK_URL}/v1` });
const telemetry = { experimental_telemetry: { isEnabled: true, functionId: "travel_agent", metadata: IDENTITY } };

const settings = ({ api, model, options }: Request) => ({
  model: api === "anthropic" ? anthropic(model) : api === "openai" ? openai.chat(model) : openai.responses(model),
  system: SYSTEM,
  stopWhen: stepCountIs(5),
  ...options,
  ...telemetry,
});

await play({
  generate: (request) => generateText(settings(request)),
  stream: (request) => streamText(settings(request)).consumeStream(),
  embed: (values) => embedMany({ model: openai.embedding(EMBEDDER), values, ...telemetry }),
});
