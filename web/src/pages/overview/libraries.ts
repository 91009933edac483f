// The short form of docs/integrations.md.

const liftLimits = `# A long chat needs more than OpenTelemetry's 128 attributes a span.
for limit in ("ATTRIBUTE", "SPAN_EVENT", "SPAN_LINK"):
    os.environ.setdefault(f"OTEL_{limit}_COUNT_LIMIT", "1000000")`;

const exporter = (url: string, setUp: string) => `import os
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

${liftLimits}

tracing = TracerProvider()
tracing.add_span_processor(BatchSpanProcessor(OTLPSpanExporter("${url}/v1/traces")))
trace.set_tracer_provider(tracing)

${setUp}`;

/** For each library, the lines that send its traces to `url`. */
export const setUps = (url: string): Record<string, string> => ({
  OpenInference: exporter(
    url,
    `from openinference.instrumentation.openai import OpenAIInstrumentor

OpenAIInstrumentor().instrument()  # likewise Anthropic, LangChain and LlamaIndex`,
  ),
  OpenTelemetry: exporter(
    url,
    `from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor

os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "span_and_event"
OpenAIInstrumentor().instrument()`,
  ),
  OpenLLMetry: `import os
from traceloop.sdk import Traceloop

${liftLimits}

Traceloop.init(app_name="my-app", api_endpoint="${url}", telemetry_enabled=False)`,
  Langfuse: `import os
from langfuse import Langfuse
from langfuse.openai import openai

${liftLimits}

langfuse = Langfuse(
    public_key="any", secret_key="any", base_url="${url}",
    should_export_span=lambda span: True,
)`,
  OpenLIT: `import os
import openlit

${liftLimits}

# Put {} in no-prices.json, so that tellwhy prices the calls.
openlit.init(application_name="my-app", otlp_endpoint="${url}", pricing_json="no-prices.json")`,
  "Vercel AI SDK": `import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { OpenTelemetry } from "@ai-sdk/otel";
import { registerTelemetry } from "ai";

const exporter = new OTLPTraceExporter({ url: "${url}/v1/traces" });
new NodeTracerProvider({
  spanLimits: { attributeCountLimit: Infinity, eventCountLimit: Infinity, linkCountLimit: Infinity },
  spanProcessors: [new BatchSpanProcessor(exporter)],
}).register();

// In version 6, pass experimental_telemetry: { isEnabled: true } to each call in place of this.
registerTelemetry(new OpenTelemetry());`,
  "OpenAI Agents": exporter(
    url,
    `from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

OpenAIAgentsInstrumentor().instrument(exclusive_processor=True)`,
  ),
  Anthropic: exporter(
    url,
    `from anthropic import Anthropic

client = Anthropic(open_telemetry={"traces": {"content_mode": "content"}})`,
  ),
  "Google ADK": exporter(url, `os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "span_and_event"`),
  LiteLLM: exporter(
    url,
    `import litellm

os.environ["USE_OTEL_LITELLM_REQUEST_SPAN"] = "true"
litellm.callbacks = ["otel"]`,
  ),
  "Pydantic AI": exporter(
    url,
    `from pydantic_ai import Agent

Agent.instrument_all()`,
  ),
  "tellwhy SDK": `# With OTEL_EXPORTER_OTLP_ENDPOINT=${url}
import tellwhy

tellwhy.init(service="my-app", release="v1")


@tellwhy.observe
def answer(question):
    ...`,
});
