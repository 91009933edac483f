import { LangfuseClient } from "langfuse-client-5";
import { LangfuseSpanProcessor } from "langfuse-otel-5";
import { startObservation } from "langfuse-tracing-5";
import { testOtlpClient } from "./otlp-client.js";

await testOtlpClient(5, { LangfuseClient, LangfuseSpanProcessor, startObservation });
