// Messages of OpenAI's, Anthropic's or OpenTelemetry's shape, put into OpenTelemetry's. And their hash.

import { createHash } from "node:crypto";
import { canonical, isBlank } from "./canonical.js";
import { field, items, textField, toText } from "./values.js";

type Part =
  | { type: "text" | "reasoning"; content: string }
  | { type: "tool_call"; id: unknown; name: string; arguments: unknown }
  | { type: "tool_call_response"; id: unknown; response: unknown }
  | { type: "uri" | "blob"; modality: string; mime_type: unknown; uri?: string; content?: string };

export interface Message {
  role: string;
  parts: Part[];
}

const ROLES = new Map(
  Object.entries({
    system: ["system"],
    developer: ["developer"],
    user: ["user", "human"],
    assistant: ["assistant", "ai", "model", "function_call", "reasoning"],
    tool: ["tool", "function", "function_call_output"],
  }).flatMap(([role, names]) => names.map((name) => [name, role])),
);
const CALL_ID = ["tool_call_id", "toolCallId", "tool_use_id", "call_id", "id"];
const MEDIA_TYPE = /image|audio|file|document|video|blob|uri/;
const MEDIA_HOLDERS = "image_url image input_audio file source file_data url data uri file_id file_url content".split(
  " ",
);
const DATA_URL = /^data:([^;,]*)[^,]*;base64,(?=.)/;
// A tool's result is content if it is a list of these, and otherwise data.
const CONTENT_TYPE = /^((in|out)put_)?(text|image|image_url|file|document)$/;

export function standard(messages: unknown, defaultRole = "user"): Message[] {
  return items(messages)
    .map((message) => readMessage(message, defaultRole))
    .filter((message) => message.parts.length > 0);
}

/** The SHA-256 of a prompt in its canonical form, in hex. */
export function promptHash(messages: readonly unknown[]): string {
  const prompt = createHash("sha256");
  for (const { role, parts } of standard(messages)) {
    prompt.update(`${role}\0`).update(sha256(canonical(parts.map(words).join(" "))), "hex");
  }
  return prompt.digest("hex");
}

export function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

function readMessage(message: unknown, defaultRole: string): Message {
  const role = ROLES.get(textField(message, "role", "type").toLowerCase()) ?? defaultRole;
  const content = field(message, "parts", "content", "refusal");
  let parts: Part[];
  if (!field(message, "role") && (content === undefined || field(message, "type") === "reasoning")) {
    parts = readParts(message); // the Responses API lists calls and results beside messages
  } else if (role === "tool" && !field(message, "parts") && content !== undefined) {
    parts = [{ type: "tool_call_response", id: field(message, ...CALL_ID), response: content }];
  } else {
    parts = readParts(content);
  }
  parts.unshift({ type: "reasoning", content: textField(message, "reasoning_content") });
  parts.push(...items(field(message, "tool_calls", "function_call")).map(toolCall));
  const saysNothing = (part: Part) => (part.type === "text" || part.type === "reasoning") && isBlank(part.content);
  return { role, parts: parts.filter((part) => !saysNothing(part)) };
}

function readParts(content: unknown): Part[] {
  return items(content).map(readPart);
}

function readPart(part: unknown): Part {
  const kind = textField(part, "type").replace("-", "_");
  if (["tool_call", "tool_use", "function_call", "server_tool_use"].includes(kind)) return toolCall(part);
  if (["tool_call_response", "tool_result", "function_call_output"].includes(kind)) {
    const response = field(part, "response", "content", "output");
    return { type: "tool_call_response", id: field(part, ...CALL_ID), response };
  }
  if (MEDIA_TYPE.test(kind)) return media(part, kind);
  const prose = field(part, "text", "content", "thinking", "refusal");
  if (kind !== "reasoning" && kind !== "thinking") return { type: "text", content: toText(prose ?? part) };
  const summary = readParts(field(part, "summary")).map(words).join(" ");
  return { type: "reasoning", content: summary || toText(prose ?? "") };
}

function toolCall(call: unknown): Part {
  const called = field(call, "function") ?? call;
  const name = textField(called, "name", "toolName");
  return {
    type: "tool_call",
    id: field(call, ...CALL_ID),
    name,
    arguments: field(called, "arguments", "args", "input"),
  };
}

function media(part: unknown, kind: string): Part {
  let holder = part;
  let mimeType: unknown;
  for (let inner; (inner = field(holder, ...MEDIA_HOLDERS)) !== undefined; holder = inner) {
    mimeType ??= field(holder, "mime_type", "media_type", "mediaType");
  }
  const dataUrl = DATA_URL.exec(toText(holder));
  const data = toText(holder).slice(dataUrl?.[0].length);
  mimeType ??= dataUrl?.[1];
  const hints = toText([field(part, "modality"), mimeType, kind]);
  const known = { modality: ["image", "audio"].find((word) => hints.includes(word)) ?? "file", mime_type: mimeType };
  return data.slice(0, 16).includes("://")
    ? { type: "uri", ...known, uri: data }
    : { type: "blob", ...known, content: data };
}

function words(part: Part): string {
  switch (part.type) {
    case "tool_call":
      return `<call ${part.name}> ${toText(part.arguments ?? "")}`;
    case "tool_call_response": {
      const { response } = part;
      const isContent = Array.isArray(response) && response.every((item) => CONTENT_TYPE.test(textField(item, "type")));
      return isContent && response.length > 0 ? readParts(response).map(words).join(" ") : toText(response ?? "");
    }
    case "uri":
    case "blob":
      return `<${part.modality} ${sha256(textField(part, "uri", "content"))}>`;
    default:
      return part.content;
  }
}
