import { Lock } from "lucide-react";
import { useMemo } from "react";
import { api, read, type Schemas } from "@/api/client";
import { useMayReplay } from "@/api/hooks";
import { useView } from "@/lib/view";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { keyOf, type Draft } from "./drafts";
import { inputOf, placeholdersIn } from "./input";
import { OpenPrompt } from "./OpenPrompt";
import { OtherDrafts } from "./OtherDrafts";
import { BLANK, LETTERS, variantOf, type Definition, type Variant } from "./variant";
import { Workbench } from "./Workbench";

export default function Playground() {
  const mayRun = useMayReplay();
  return (
    <Page
      title="Playground"
      about="Edit a prompt, and compare the answers. No tool is executed"
      actions={mayRun && <OpenPrompt />}
    >
      {mayRun ? (
        <>
          <OtherDrafts />
          <Opened />
        </>
      ) : (
        <Panel>
          <Empty icon={Lock} title="Your role does not allow this">
            The playground reads text and spends the project’s money. It needs the text or the admin role, which is not
            bound to a tenant.
          </Empty>
        </Panel>
      )}
    </Page>
  );
}

/** `NAME`, `NAME@VERSION` or `NAME@LABEL`. A name has no `@`. */
function parseReference(reference: string) {
  const [name = "", which] = reference.split("@");
  const isNumber = /^\d+$/.test(which ?? "");
  return { name, version: isNumber ? Number(which) : undefined, label: isNumber ? undefined : which };
}

/** Loads the call and the prompt that the address names. */
function Opened() {
  const [view] = useView();
  const call = api.useQuery("get", "/api/v1/playground", read({ trace_id: view.trace ?? "", span_id: view.span }), {
    enabled: !!view.trace,
    staleTime: Infinity,
  });
  const { name, ...which } = parseReference(view.prompt ?? "");
  const prompt = api.useQuery(
    "get",
    "/api/v1/prompts/{name}",
    { params: { path: { name }, query: { ...which, wait: false } } },
    { enabled: !!view.prompt },
  );
  const opened = useMemo(() => draftOf(call.data, prompt.data, view.score), [call.data, prompt.data, view.score]);

  if (view.trace && !call.data) return <Loaded query={call}>{() => null}</Loaded>;
  if (view.prompt && !prompt.data) return <Loaded query={prompt}>{() => null}</Loaded>;
  return <Workbench key={keyOf(view)} draftKey={keyOf(view)} opened={opened} call={call.data} />;
}

/** The call's prompt and the kept one each make a variant, unless they are the same. */
function draftOf(call?: Schemas["OpenedCall"], kept?: Schemas["PromptVersion"], score?: string): Draft {
  const variants: Variant[] = [];
  const add = (definition: Definition, prompt?: Variant["prompt"]) =>
    variants.push(variantOf(LETTERS[variants.length]!, definition, prompt));

  if (call) {
    const { name, version } = parseReference(call.prompt ?? "");
    add(call.definition, version ? { name, version } : undefined);
  }
  if (kept && call?.prompt !== `${kept.name}@${kept.version}`) add(kept, { name: kept.name, version: kept.version });
  if (variants.length === 0) add(BLANK);
  return {
    variants,
    input: inputOf(call?.item ?? {}, placeholdersIn(call?.definition.messages ?? [])),
    scores: score ? [score] : [],
  };
}
