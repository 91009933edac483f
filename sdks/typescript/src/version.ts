// One version of a prompt that the server keeps.

import { chatRequest, rendered, type ChatRequest, type Definition } from "./chat.js";
import { traceId } from "./context.js";
import { remember } from "./stamps.js";
import { Step } from "./step.js";
import type { Json } from "./values.js";

/** As in a prompt's file: a parameter such as `temperature` may stand beside `model`. */
export interface PromptFile extends Json {
  model: string;
  messages: readonly Json[];
  parameters?: Json;
  tools?: readonly Json[];
  response_format?: Json | null;
}

export class PromptVersion implements Definition {
  readonly model: string;
  readonly messages: readonly Json[];
  readonly parameters: Json;
  readonly tools: readonly Json[];
  readonly responseFormat: Json | null;

  /** `version` is null for a fallback. */
  constructor(
    readonly name: string,
    readonly version: number | null,
    file: PromptFile,
    private readonly askedFor?: string,
  ) {
    const { model, messages, parameters, tools, response_format, ...loose } = file;
    if (!model || !Array.isArray(messages) || messages.length === 0) {
      throw new RangeError("a fallback needs a `model`, and at least one of `messages`");
    }
    this.model = model;
    this.messages = messages;
    this.parameters = { ...loose, ...parameters };
    this.tools = tools ?? [];
    this.responseFormat = response_format ?? null;
  }

  /**
   * The argument of OpenAI's `chat.completions.create`. `images` go with the user's last message.
   *
   * @throws RangeError if a variable that it prints has no value.
   */
  render(variables?: Json, options: { images?: readonly string[] } = {}): ChatRequest {
    const messages = rendered(this.messages, variables ?? {}, options.images);
    const stamp = this.stamp(variables);
    remember(this.model, messages, stamp);
    // For a call that is recorded without its messages. With no trace around it, it would be a request of its own.
    if (traceId()) new Step("context.assemble", stamp).end();
    return chatRequest(this, messages);
  }

  /** @internal */
  stamp(variables?: Json): Json {
    const version = String(this.version ?? "fallback");
    return {
      prompt_template_id: this.name,
      prompt_template_version: version,
      prompt_label: this.askedFor,
      prompt_variables: variables,
    };
  }
}
