import type { Schemas } from "@/api/client";
import { applicationCalls } from "@/pages/trace/spans";

/** The blocks of a trace as the server numbers them: all that its models were shown, a resent message once. */
export function promptOf(spans: Schemas["SpanView"][]): Schemas["BlockView"][] {
  const calls = applicationCalls(spans);
  const billed = calls.filter((span) => !span.repeats);
  const mostInOneCall = new Map<string, number>();
  const prompt: Schemas["BlockView"][][] = [];
  for (const call of billed.some((span) => span.prompt_hash) ? billed : calls) {
    const inThisCall = new Map<string, number>();
    for (const { role, blocks } of [...call.tools.map((tool) => ({ role: "", blocks: [tool] })), ...call.input]) {
      const key = role + blocks.map((block) => block.hash).join();
      const times = (inThisCall.get(key) ?? 0) + 1;
      inThisCall.set(key, times);
      if (times <= (mostInOneCall.get(key) ?? 0)) continue;
      mostInOneCall.set(key, times);
      prompt.push(blocks);
    }
  }
  const firstInput = spans.find((span) => span.input.length > 0)?.input.flatMap(({ blocks }) => blocks) ?? [];
  return (prompt.length > 0 ? prompt.flat() : firstInput).filter((block) => block.kind !== "label");
}
