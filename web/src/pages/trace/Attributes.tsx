import { Stack } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { clockSeconds, plain } from "@/lib/format";
import { Json } from "@/text/Json";
import { Copy } from "@/ui/Copy";
import { Fold } from "@/ui/Fold";
import { Paged } from "@/ui/Paged";
import styles from "./Attributes.module.css";

/** Everything that was sent with a span. */
export function Attributes({ span, logs }: { span: Schemas["SpanView"]; logs: Schemas["EventView"][] }) {
  const { span_id, parent_span_id, start_time, end_time, status_code, status_message, prompt_hash } = span;
  const eventOf = (kind: string) => (event: Schemas["EventView"]) => ({
    title: `${kind} ${event.name} at ${clockSeconds(event.time)}`,
    values: { severity: event.severity, body: event.body, ...event.attributes },
  });
  const groups = [
    { title: "Attributes", values: span.attributes },
    ...span.events.map(eventOf("Event")),
    ...logs.map(eventOf("Log")),
    ...span.links.map(({ trace_id, span_id, attributes }) => ({
      title: "Link",
      values: { trace_id, span_id, ...attributes },
    })),
    { title: "Resource", values: span.resource },
    { title: "Library", values: span.scope },
    {
      title: "Span",
      values: { span_id, parent_span_id, start_time, end_time, status_code, status_message, prompt_hash },
    },
  ];

  return (
    <Stack gap={8}>
      <Paged items={groups}>
        {({ title, values }, index) => (
          <Fold key={index} title={title}>
            <Paged items={Object.entries(values).filter(([, value]) => value !== undefined)} size={100}>
              {([name, value]) => <Attribute key={name} name={name} text={plain(value)} />}
            </Paged>
          </Fold>
        )}
      </Paged>
    </Stack>
  );
}

function Attribute({ name, text }: { name: string; text: string }) {
  return (
    <div className={`mono ${styles.attribute}`}>
      <div className="muted">{name}</div>
      <div>
        <Json text={text} />
      </div>
      <Copy text={text} label={`Copy ${name}`} />
    </div>
  );
}
