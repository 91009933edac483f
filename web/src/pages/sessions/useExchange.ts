import { useQueries } from "@tanstack/react-query";
import { problemOf, type Schemas } from "@/api/client";
import { unique } from "@/lib/lists";
import { applicationCalls } from "@/pages/trace/spans";
import { spanQuery, useTrace } from "@/pages/trace/useTrace";

type Span = Schemas["SpanView"];

/** A turn's question and answer: their beginnings at first, and all of them once the turn has been in view. */
export function useExchange(turn: Schemas["TraceSummary"], isInView: boolean) {
  const enabled = isInView && turn.text === "kept";
  const query = useTrace(turn.trace_id, enabled);
  const trace = query.data;
  const { asking, answering } = trace ? sourcesOf(trace) : { asking: [], answering: [] };
  const fetched = useQueries({
    queries: trace?.outline
      ? unique([...asking, ...answering]).map((span) => ({ ...spanQuery(trace, span), enabled }))
      : [],
  });
  const whole = (span: Span) => fetched.find(({ data }) => data?.span_id === span.span_id)?.data ?? span;
  const error = query.error ?? fetched.find(({ error }) => error)?.error;

  return {
    question: turn.question && questionIn(asking.map(whole), turn.question),
    answer: turn.answer && answerIn(answering.map(whole), turn.answer),
    error: error && problemOf(error),
  };
}

/** Where the server looks, in its order, since many messages of a chat may begin alike. Of an outline, the first two. */
function sourcesOf({ spans, outline }: Schemas["TraceView"]) {
  const root = spans.filter((span) => !span.parent_span_id).slice(0, 1);
  const calls = applicationCalls(spans);
  if (!outline) return { asking: [...root, ...calls, ...spans], answering: [...root, ...calls.toReversed(), ...spans] };
  return {
    asking: [...root, ...calls.slice(0, 1)],
    answering: [...root, ...calls.filter((call) => !call.error).slice(-1)],
  };
}

/** A question is the last block of its prompt that begins so. Retrieved passages may come before it. */
function questionIn(spans: Span[], start: string) {
  const blocks = spans.flatMap((span) => span.input.flatMap(({ blocks }) => blocks).reverse());
  const fitting = blocks.filter(beginsAs(start));
  return (fitting.find((block) => block.source === "user") ?? fitting[0])?.text ?? start;
}

/** An answer goes on to the end of its message. */
function answerIn(spans: Span[], start: string) {
  const text = spans.flatMap((span) => span.output).find(({ blocks }) => blocks.some(beginsAs(start)))?.text;
  return text?.includes(openingOf(start)) ? text.slice(text.indexOf(openingOf(start))) : start;
}

const openingOf = (start: string) => start.replace(/…$/, "");

const beginsAs = (start: string) => (block: Schemas["BlockView"]) => block.text?.startsWith(openingOf(start));
