import { NamedForms } from "./NamedForms";

export function Forwarding() {
  return (
    <NamedForms
      table="forward"
      noun="Target"
      about="Another OTLP back end, which gets new traces after redaction. Retention and erasure do not reach it"
      warning="Nothing more is sent to it, and its headers are forgotten. It keeps what it has been sent."
      defaults={{ logs: false }}
      settings={[
        { name: "url", input: "text", label: "Address", about: "What comes before /v1/traces" },
        {
          name: "headers",
          input: "secret",
          label: "Headers",
          about: "Such as Authorization=Bearer%20KEY,X-Team=a",
          sentTo: ["url"],
        },
        {
          name: "logs",
          input: { Traces: false, "Traces and log records": true },
          label: "Send",
          about: "Langfuse and Phoenix take no log records",
        },
      ]}
    />
  );
}
