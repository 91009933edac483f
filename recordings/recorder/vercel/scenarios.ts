// The scenarios that both majors of the AI SDK play, with the same story as the Python set-ups.

import { trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { defaultResource, resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { z } from "zod";

export const MOCK_URL = process.env.MOCK_URL ?? "";
export const IDENTITY = { sessionId: "session-7", userId: "user-42" };
export const SYSTEM = "You are a concise travel assistant.";
export const EMBEDDER = "text-embedding-3-small";

const QUESTION = "What should I pack for Lisbon in May?";
const FOLLOW_UP = "How do I get around?";
const TOOL_QUESTION = "How is the weather in Lisbon, and is a hotel room free?";
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

const cityTool = (description: string, answer: (city: string) => string) => ({
  description,
  inputSchema: z.object({ city: z.string() }),
  execute: ({ city }: { city: string }) => answer(city),
});
const TOOLS = {
  get_weather: cityTool("Get the weather in a city.", (city) => `Sunny and 21 degrees in ${city}.`),
  find_hotel: cityTool("Find a free hotel room in a city.", (city) => `One room is free in ${city}.`),
};

type Api = "openai" | "responses" | "anthropic";
type Content = string | ({ type: "text"; text: string } | { type: "file"; data: string; mediaType: string })[];

function request(api: Api, content: Content, { reasons = false, tools = false } = {}) {
  const thinks = reasons && api === "anthropic";
  return {
    api,
    model: api === "anthropic" ? "claude-sonnet-4-5" : reasons ? "o4-mini" : "gpt-4o-mini",
    options: {
      messages: [{ role: "user" as const, content }],
      // The SDK drops the temperature of a reasoning model.
      ...(reasons ? { maxOutputTokens: 2000 } : { maxOutputTokens: 300, temperature: 0.25 }),
      ...(thinks && { providerOptions: { anthropic: { thinking: { type: "enabled", budgetTokens: 1024 } } } }),
      ...(tools && { tools: TOOLS }),
      maxRetries: 0,
    },
  };
}

export type Request = ReturnType<typeof request>;

export interface Sdk {
  generate(request: Request): Promise<unknown>;
  stream(request: Request): PromiseLike<unknown>;
  embed(values: string[]): Promise<unknown>;
}

function scenarios(sdk: Sdk): Record<string, () => PromiseLike<unknown>> {
  const common = (api: Api) => ({
    [`${api}-streamed`]: () => sdk.stream(request(api, QUESTION)),
    [`${api}-cached-reasoning`]: async () => {
      await sdk.generate(request(api, QUESTION, { reasons: true }));
      await sdk.generate(request(api, FOLLOW_UP, { reasons: true }));
    },
  });
  const plain = () => sdk.generate(request("openai", QUESTION));
  const picture: Content = [
    { type: "text", text: "Which city is in this picture?" },
    { type: "file", data: PNG, mediaType: "image/png" },
  ];
  return {
    ...common("openai"),
    ...common("responses"),
    ...common("anthropic"),
    "openai-plain": plain,
    "openai-agent": () => sdk.generate(request("openai", TOOL_QUESTION, { tools: true })),
    "anthropic-tools": () => sdk.generate(request("anthropic", TOOL_QUESTION, { tools: true })),
    "openai-streamed-without-usage": () => sdk.stream(request("openai", QUESTION)),
    "openai-streamed-tools": () => sdk.stream(request("openai", TOOL_QUESTION, { tools: true })),
    "openai-retry": () => plain().catch(plain),
    "openai-image": () => sdk.generate(request("openai", picture)),
    "openai-embeddings": () => sdk.embed([QUESTION, FOLLOW_UP]),
  };
}

const provider = new NodeTracerProvider({
  resource: defaultResource().merge(resourceFromAttributes({ "service.name": "travel-desk" })),
  spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
});
provider.register();

const tell = (path: string, body: object) => fetch(MOCK_URL + path, { method: "POST", body: JSON.stringify(body) });

export async function play(sdk: Sdk): Promise<void> {
  for (const [scenario, run] of Object.entries(scenarios(sdk))) {
    await tell("/begin", { scenario });
    await trace.getTracer("travel-desk").startActiveSpan("request", async (span) => {
      await run();
      span.end();
    });
    await provider.forceFlush();
    await tell("/end", { session_id: IDENTITY.sessionId, user_id: IDENTITY.userId, documents: [] });
  }
}
