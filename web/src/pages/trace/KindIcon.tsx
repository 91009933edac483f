import {
  ArrowDownWideNarrow,
  Binary,
  Bot,
  CircleDot,
  FileSearch,
  Gauge,
  ShieldCheck,
  Sparkles,
  Workflow,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import type { Schemas } from "@/api/client";

const KINDS: Record<Schemas["SpanKind"], [LucideIcon, string]> = {
  llm: [Sparkles, "violet"],
  embedding: [Binary, "blue"],
  retriever: [FileSearch, "teal"],
  reranker: [ArrowDownWideNarrow, "teal"],
  tool: [Wrench, "amber"],
  agent: [Bot, "pink"],
  guardrail: [ShieldCheck, "green"],
  evaluator: [Gauge, "green"],
  chain: [Workflow, "slate"],
  other: [CircleDot, "slate"],
};

export const colorOf = (span: Schemas["SpanView"]) => `var(--${span.error ? "red" : KINDS[span.kind][1]})`;

export function KindIcon({ span }: { span: Schemas["SpanView"] }) {
  const [Icon] = KINDS[span.kind];
  return <Icon color={colorOf(span)} role="img" aria-label={span.kind} />;
}
