import { Link } from "@tanstack/react-router";
import { TriangleAlert } from "lucide-react";
import type { Schemas } from "@/api/client";
import { shortId } from "@/lib/format";
import { Definition } from "@/pages/prompts/Definition";
import { Fold } from "@/ui/Fold";
import { Notice } from "@/ui/Tag";
import { WithCode } from "@/ui/WithCode";

/** The call that was opened, and what it had that is not sent again. */
export function OpenedCall({ call }: { call: Schemas["OpenedCall"] }) {
  const link = (
    <Link to="/traces/$id" params={{ id: call.trace_id }} search={{ span: call.span_id }} style={{ paddingRight: 6 }}>
      Trace {shortId(call.trace_id)}
    </Link>
  );
  return (
    <>
      <Fold title="The call as it was sent" aside={link} startsOpen={false}>
        <Definition definition={call.as_sent} />
      </Fold>
      {call.not_sent.map((sentence) => (
        <Notice key={sentence} tone="warn" icon={<TriangleAlert />}>
          <WithCode text={sentence} />
        </Notice>
      ))}
    </>
  );
}
