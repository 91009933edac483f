import { useParams } from "@tanstack/react-router";
import { shortId } from "@/lib/format";
import { TraceView } from "./TraceView";

export default function Trace() {
  const { id } = useParams({ from: "/traces/$id" });
  return (
    <>
      <title>{`Trace ${shortId(id)} · tellwhy`}</title>
      <TraceView id={id} />
    </>
  );
}
