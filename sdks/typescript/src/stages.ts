// The stages of the trace contract, but for `assemble` and `inference`, which have files of their own.

import type { Chunk } from "./assemble.js";
import { continued, inSession, type IncomingHeaders } from "./context.js";
import { quietly } from "./faults.js";
import { evaluation, type ScoreValue } from "./scores.js";
import { Step } from "./step.js";
import type { Json } from "./values.js";

export class Request extends Step {
  /** Whether the user got what they came for. The bill divides by it. */
  outcome(success: boolean): void {
    this.set({ outcome: success });
  }
}

/** One request, for whom and for what. With the incoming `headers` it continues the caller's trace. */
export function request<T>(
  options: {
    tenant?: string;
    user?: string;
    session?: string;
    feature?: string;
    intent?: string;
    flags?: Json;
    input?: unknown;
    headers?: IncomingHeaders;
  },
  body: (request: Request) => T,
): T {
  const attributes = {
    tenant_id: options.tenant,
    "user.id": options.user,
    "session.id": options.session,
    feature: options.feature,
    user_intent_class: options.intent,
    feature_flags: options.flags,
    "input.value": options.input,
  };
  const parent = inSession(options.session, options.headers && continued(options.headers));
  return new Request("request.lifecycle", attributes, parent).run(body);
}

/** Records which model and settings were chosen. */
export function route(chosen: {
  model: string;
  temperature?: number;
  topP?: number;
  maxTokens?: number;
  stop?: string[];
}): void {
  const { model, temperature, topP, maxTokens, stop } = chosen;
  new Step("router.select_model", { model_id: model, temperature, top_p: topP, max_tokens: maxTokens, stop }).end();
}

export class Retrieval extends Step {
  /** Records the hits, best first, and returns them. */
  found<T extends readonly Chunk[]>(chunks: T): T {
    quietly("a list of hits", () => {
      const hits = chunks.map((hit) => ({ id: hit.id, chunk_index: hit.index, score: hit.score, content: hit.text }));
      this.set({ "gen_ai.retrieval.documents": hits });
    });
    return chunks;
  }
}

/** A search. `version` names the retriever and its index. */
export function retrieve<T>(
  options: {
    query: string;
    version?: string;
    embeddingModel?: string;
    topK?: number;
    filters?: Json;
    rewrite?: string;
  },
  body: (retrieval: Retrieval) => T,
): T {
  return new Retrieval("retrieval.query", {
    "gen_ai.retrieval.query.text": options.query,
    retriever_version_id: options.version,
    embedding_model: options.embeddingModel,
    top_k: options.topK,
    filters: options.filters,
    query_rewrite: options.rewrite,
  }).run(body);
}

/** A second ordering of the hits. */
export function rerank<T>(options: { model: string }, body: (retrieval: Retrieval) => T): T {
  return new Retrieval("retrieval.rank", { ranking_model: options.model }).run(body);
}

export class Validation extends Step {
  result(valid: boolean, details: { error?: string; blocked?: boolean } = {}): void {
    this.set({ valid, error: details.error, blocked: details.blocked });
  }

  /** @internal */
  protected override finish(): void {
    super.finish();
    if (this.hasFailed) this.result(false);
  }
}

/** A check of the answer. An exception in the body makes it invalid. */
export function validate<T>(
  options: { schema?: string; safetyFilter?: string; normalizerVersion?: string },
  body: (validation: Validation) => T,
): T {
  return new Validation("postprocess.validate", {
    schema_id: options.schema,
    safety_filter: options.safetyFilter,
    normalizer_version: options.normalizerVersion,
  }).run(body);
}

export class Judgement extends Step {
  readonly #name: string;

  /** @internal */
  constructor(name: string, attributes: Json) {
    super("quality.judge", attributes);
    this.#name = name;
  }

  /** A string is a label. A judge that fails before this gives no score. */
  score(value: ScoreValue, details: { reason?: string } = {}): void {
    quietly("a score", () => {
      this.set(evaluation(this.#name, value, details.reason));
    });
  }
}

/** A judge's work on one score, such as faithfulness. */
export function judge<T>(
  options: { name: string; model?: string; rubric?: string; rubricTime?: string; threshold?: number },
  body: (judgement: Judgement) => T,
): T {
  const { name, model, rubric, rubricTime, threshold } = options;
  return new Judgement(name, { judge_model_id: model, rubric_id: rubric, rubric_time: rubricTime, threshold }).run(
    body,
  );
}

/** Tells the server what to keep of this trace, and for how long. */
export function audit(options: { capture?: "full" | "hashes"; retentionDays?: number }): void {
  new Step("audit.persist", { capture: options.capture, retention_days: options.retentionDays }).end();
}
