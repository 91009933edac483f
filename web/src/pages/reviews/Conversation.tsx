import { useDisclosure } from "@mantine/hooks";
import { Messages } from "@/pages/trace/Messages";
import { openingSpan, withoutJudges } from "@/pages/trace/spans";
import { useTrace } from "@/pages/trace/useTrace";
import { WholeSpan } from "@/pages/trace/WholeSpan";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { KeyButton } from "./KeyButton";
import { useKeys } from "./useKeys";

/** All that the model was told, which is fetched when it is unfolded. */
export function Conversation({ traceId }: { traceId: string }) {
  const [isOpen, { toggle }] = useDisclosure();
  useKeys({ w: toggle });
  return (
    <>
      <KeyButton hotkey="W" mr="auto" aria-expanded={isOpen} onClick={toggle}>
        Whole conversation
      </KeyButton>
      {isOpen && <LastCall traceId={traceId} />}
    </>
  );
}

function LastCall({ traceId }: { traceId: string }) {
  return (
    <Loaded query={useTrace(traceId)}>
      {(trace) => {
        // A judge's own call holds its verdict.
        const span = openingSpan({ ...trace, spans: withoutJudges(trace.spans) });
        if (!span) return <Empty title="This trace has no messages" />;
        return (
          <WholeSpan trace={trace} span={span}>
            {(whole) => <Messages span={whole} foldsState={trace.opens_on_steps} />}
          </WholeSpan>
        );
      }}
    </Loaded>
  );
}
