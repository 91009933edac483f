import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { Loaded } from "@/ui/Loaded";
import { spanQuery } from "./useTrace";

interface Props {
  trace: Schemas["TraceView"];
  span: Schemas["SpanView"];
  children: (whole: Schemas["SpanView"]) => ReactNode;
}

/** A span with its content, which is fetched if the trace is an outline. */
export function WholeSpan({ trace, span, children }: Props) {
  const query = useQuery({ ...spanQuery(trace, span), enabled: trace.outline });
  return trace.outline ? <Loaded query={query}>{children}</Loaded> : children(span);
}
