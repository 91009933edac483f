import type { Schemas } from "@/api/client";

export const APIS: Record<string, Schemas["Api"]> = {
  "OpenAI Chat, or compatible": "openai",
  "OpenAI Responses": "responses",
  "Azure OpenAI": "azure",
  Anthropic: "anthropic",
  Gemini: "gemini",
};
