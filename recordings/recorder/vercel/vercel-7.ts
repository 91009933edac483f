import { embedMany, generateText, isStepCount, registerTelemetry, streamText } from "ai-7";
import { createAnthropic } from "anthropic-7";
import { createOpenAI } from "openai-7";
import { OpenTelemetry } from "otel-7";

import { EMBEDDER, IDENTITY, MOCK_URL, play, SYSTEM, type Request } from "./scenarios.ts";

registerTelemetry(new OpenTelemetry({ runtimeContext: true }));

const openai = createOpenAI({ baseURL: `${MOCK_URL}/v1` });
const anthropic = createAnthropic({ baseURL: `${MOCK_URL}/v1` });
const telemetry = {
  runtimeContext: IDENTITY,
  telemetry: { functionId: "travel_agent", includeRuntimeContext: { sessionId: true, userId: true } },
};

const settings = ({ api, model, options }: Request) => ({
  model: api === "anthropic" ? anthropic(model) : api === "openai" ? openai.chat(model) : openai.responses(model),
  instructions: SYSTEM,
  stopWhen: isStepCount(5),
  ...options,
  ...telemetry,
});

await play({
  generate: (request) => generateText(settings(request)),
  stream: (request) => streamText(settings(request)).consumeStream(),
  embed: (values) => embedMany({ model: openai.embedding(EMBEDDER), values, ...telemetry }),
});
