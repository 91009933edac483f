// What a model answered, whole or in chunks, through OpenAI's Chat and Responses APIs or Anthropic's Messages API.

import { standard, type Message } from "./messages.js";
import { field, isObject, items, textField, toText, type Json } from "./values.js";

/** One choice, as far as it has been streamed. */
class Draft {
  reasoning = "";
  text = "";
  readonly #calls = new Map<unknown, { id: unknown; name: unknown; arguments: string }>();

  addToCall(index: unknown, id: unknown, name: unknown, piece: string): void {
    const call = this.#calls.get(index);
    this.#calls.set(index, {
      id: call?.id ?? id,
      name: call?.name ?? name,
      arguments: (call?.arguments ?? "") + piece,
    });
  }

  message(): Json {
    return {
      role: "assistant",
      reasoning_content: this.reasoning,
      content: this.text,
      tool_calls: [...this.#calls.values()],
    };
  }
}

export class Reply {
  readonly finishReasons: string[] = [];
  readonly #facts: Json = {};
  readonly #usage: Json = {};
  readonly #drafts = new Map<unknown, Draft>();
  readonly #logprobs: unknown[] = [];
  #messages: Message[] = [];

  readWhole(response: unknown): void {
    this.#readFacts(response);
    const choices = items(field(response, "choices"));
    for (const choice of choices) this.#readEnding(choice);
    this.#readEnding(field(response, "incomplete_details") ?? response);
    const own = field(response, "output") ?? (field(response, "content") ? response : undefined);
    this.#messages = standard(own ?? choices.map((choice) => field(choice, "message", "text") ?? ""), "assistant");
  }

  /** Says whether the chunk holds output, and not only a role or a count. */
  readChunk(chunk: unknown): boolean {
    if (typeof chunk === "string") {
      this.#draft().text += chunk;
      return chunk !== "";
    }
    // A stream has hundreds of these, so their fields are read by name, which V8 does much faster than `field`.
    if (isObject(chunk) && chunk.choices) {
      this.#readFacts(chunk);
      let hasOutput = false;
      for (const choice of items(chunk.choices)) if (this.#readChoice(choice)) hasOutput = true;
      return hasOutput;
    }
    const kind = textField(chunk, "type");
    if (kind.startsWith("response.")) return this.#readResponsesEvent(chunk, kind);
    return /^(message_|content_block_|ping)/.test(kind) ? this.#readMessagesEvent(chunk, kind) : true;
  }

  attributes(): Json {
    const drafted = () => standard([...this.#drafts.values()].map((draft) => draft.message()));
    const messages = this.#messages.length > 0 ? this.#messages : drafted();
    return {
      "gen_ai.response.service_tier": this.#usage.service_tier, // where Anthropic has it
      ...this.#facts,
      ...counts(this.#usage),
      "gen_ai.usage.raw": Object.keys(this.#usage).length > 0 ? this.#usage : null,
      "gen_ai.output.messages": messages.length > 0 ? messages : null,
      logprobs: this.#logprobs.length > 0 ? this.#logprobs : null,
    };
  }

  #draft(index: unknown = 0): Draft {
    let draft = this.#drafts.get(index);
    if (!draft) this.#drafts.set(index, (draft = new Draft()));
    return draft;
  }

  #readFacts(response: unknown): void {
    if (!isObject(response)) return;
    if (response.id) this.#facts["gen_ai.response.id"] = response.id;
    if (response.model) this.#facts["gen_ai.response.model"] = response.model;
    if (response.service_tier) this.#facts["gen_ai.response.service_tier"] = response.service_tier;
    if (!response.usage) return;
    // Anthropic sends some counts at the start, and some at the end.
    for (const [name, count] of Object.entries(response.usage)) {
      if (count != null) this.#usage[name] = count;
    }
  }

  #readEnding(holder: unknown): void {
    const reason = textField(holder, "finish_reason", "stop_reason", "reason");
    if (reason) this.finishReasons.push(reason);
    for (const token of items(field(field(holder, "logprobs"), "content")))
      this.#logprobs.push(field(token, "logprob"));
  }

  #readChoice(choice: unknown): boolean {
    if (!isObject(choice)) return false;
    const ending = choice.finish_reason ?? choice.stop_reason ?? choice.reason ?? choice.logprobs;
    if (ending != null) this.#readEnding(choice);
    const delta = choice.delta ?? choice;
    if (!isObject(delta)) return false;
    const draft = this.#draft(choice.index ?? 0);
    const text = toText(delta.content ?? delta.refusal ?? delta.text ?? "");
    const thought = toText(delta.reasoning_content ?? delta.reasoning ?? "");
    const calls = items(delta.tool_calls);
    draft.text += text;
    draft.reasoning += thought;
    for (const call of calls) {
      const called = field(call, "function");
      draft.addToCall(field(call, "index"), field(call, "id"), field(called, "name"), textField(called, "arguments"));
    }
    return text !== "" || thought !== "" || calls.length > 0;
  }

  #readResponsesEvent(event: unknown, kind: string): boolean {
    if (field(event, "response")) this.readWhole(field(event, "response"));
    if (kind === "response.output_text.delta") this.#draft().text += textField(event, "delta");
    return kind.endsWith(".delta");
  }

  #readMessagesEvent(event: unknown, kind: string): boolean {
    const [delta, block, index] = [field(event, "delta"), field(event, "content_block"), field(event, "index")];
    const draft = this.#draft();
    if (kind === "message_start") {
      this.#readFacts(field(event, "message"));
      delete this.#usage.output_tokens; // only a first count, wrong if the stream breaks off
    } else if (kind === "message_delta") {
      this.#readFacts(event);
      this.#readEnding(delta);
    } else if (field(block, "name") ?? field(delta, "partial_json")) {
      draft.addToCall(index, field(block, "id"), field(block, "name"), textField(delta, "partial_json"));
    } else {
      draft.text += textField(delta, "text");
      draft.reasoning += textField(delta, "thinking");
    }
    return kind === "content_block_delta";
  }
}

function counts(usage: Json): Json {
  const inputDetails = field(usage, "prompt_tokens_details", "input_tokens_details");
  const outputDetails = field(usage, "completion_tokens_details", "output_tokens_details");
  const { input_tokens: uncached, cache_read_input_tokens: read, cache_creation_input_tokens: written } = usage;
  // Anthropic counts the cached ones apart.
  const input = typeof uncached === "number" ? uncached + Number(read ?? 0) + Number(written ?? 0) : undefined;
  return {
    "gen_ai.usage.input_tokens": usage.prompt_tokens ?? input,
    "gen_ai.usage.output_tokens": field(usage, "completion_tokens", "output_tokens"),
    "gen_ai.usage.total_tokens": usage.total_tokens,
    "gen_ai.usage.cache_read.input_tokens": read ?? field(inputDetails, "cached_tokens"),
    "gen_ai.usage.cache_creation.input_tokens": written ?? field(inputDetails, "cache_write_tokens"),
    "gen_ai.usage.cache_creation.ephemeral_1h_input_tokens": field(usage.cache_creation, "ephemeral_1h_input_tokens"),
    "gen_ai.usage.reasoning.output_tokens": field(outputDetails, "reasoning_tokens", "thinking_tokens"),
    "gen_ai.usage.audio.input_tokens": field(inputDetails, "audio_tokens"),
    "gen_ai.usage.audio.output_tokens": field(outputDetails, "audio_tokens"),
  };
}
