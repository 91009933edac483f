import type { Schemas } from "@/api/client";
import { count } from "@/lib/format";
import { Progress } from "@/ui/Progress";

export function QueueProgress({ progress: { finished, items } }: { progress: Schemas["QueueProgress"] }) {
  const text = `${count(finished)} of ${count(items)} finished`;
  return <Progress label="Finished items" done={finished} total={items} text={text} />;
}
