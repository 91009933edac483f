import { Text } from "@mantine/core";
import { useIntersection } from "@mantine/hooks";
import { api, read, type Schemas } from "@/api/client";
import { filterOn } from "@/filters/conditions";

/** A session's first question, which is fetched when its row comes into view. */
export function Opening({ session }: { session: Schemas["SessionSummary"] }) {
  const { ref, entry } = useIntersection<HTMLElement>();
  const where = [filterOn("session_id", session.session_id), `since=${session.first_time}`];
  const first = api.useQuery("get", "/api/v1/traces", read({ where, sort: "start_time", limit: 1 }), {
    enabled: !!entry?.isIntersecting,
    staleTime: Infinity,
  }).data?.traces[0];
  return (
    <Text ref={ref} lineClamp={1} mih="1lh">
      {first?.question ?? first?.name}
    </Text>
  );
}
