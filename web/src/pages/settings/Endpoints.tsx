import { APIS } from "./apis";
import { NamedForms } from "./NamedForms";

export function Endpoints() {
  return (
    <NamedForms
      table="endpoints"
      noun="Endpoint"
      about="A call is sent again, with its redacted text, only to the endpoint that has its model"
      warning="Its key is forgotten, and calls to its models can no longer be replayed."
      defaults={{ api: "openai" }}
      settings={[
        { name: "models", input: "list", label: "Models", about: "Names, or patterns such as gpt-4.1*" },
        { name: "api", input: APIS, label: "API" },
        { name: "url", input: "text", label: "Address", unset: "The provider’s own" },
        { name: "key", input: "secret", label: "Provider’s key", sentTo: ["api", "url"] },
        { name: "calls_a_minute", input: "count", label: "Calls a minute" },
      ]}
    />
  );
}
