/** The body of a request with one span, for a test that sends it in a way of its own. */
export function smallExport(traceId: string, question: string) {
  const span = {
    traceId,
    spanId: traceId.slice(0, 16),
    name: "answer",
    startTimeUnixNano: `${Date.now() - 2000}000000`,
    endTimeUnixNano: `${Date.now() - 1000}000000`,
    attributes: [
      { key: "openinference.span.kind", value: { stringValue: "CHAIN" } },
      { key: "input.value", value: { stringValue: question } },
    ],
  };
  return { resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] };
}
