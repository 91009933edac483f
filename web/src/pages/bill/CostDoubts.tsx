import { Info } from "lucide-react";
import { explain, type Doubts } from "@/lib/doubts";
import { Notice } from "@/ui/Tag";

/** What the marks on a cost mean, if it has any. */
export function CostDoubts({ of }: { of: Doubts }) {
  const sentences = explain(of);
  if (sentences.length === 0) return null;
  return (
    <Notice icon={<Info />}>
      {sentences.map((sentence) => (
        <div key={sentence}>{sentence}</div>
      ))}
    </Notice>
  );
}
