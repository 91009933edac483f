import { LangfuseClient } from "langfuse-client-6";
import { LangfuseSpanProcessor } from "langfuse-otel-6";
import { startObservation } from "langfuse-tracing-6";
import { testOtlpClient } from "./otlp-client.js";

await testOtlpClient(6, { LangfuseClient, LangfuseSpanProcessor, startObservation });
