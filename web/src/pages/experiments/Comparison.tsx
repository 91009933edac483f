import { Group, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { ArrowLeftRight } from "lucide-react";
import { client, dataOf, type Schemas } from "@/api/client";
import { eachVisit, steadyWithin } from "@/api/hooks";
import { fetchPage, usePage } from "@/lib/pages";
import { AddToQueue } from "@/pages/reviews/AddToQueue";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { ComparedItems } from "./ComparedItems";
import { Differences } from "./Differences";
import { isUnderWay, POLL_MS } from "./queries";
import { Verdict } from "./Verdict";

const ROUTE = "/api/v1/experiments/{name}/compare/{candidate}";

async function fetchComparison(name: string, candidate: string, page: number, signal: AbortSignal) {
  const replies: Schemas["ExperimentComparison"][] = [];
  const rows = await fetchPage(page, async (range) => {
    const params = { path: { name, candidate }, query: { ...range, wait: false } };
    const reply = dataOf(await client.GET(ROUTE, { params, signal }));
    replies.push(reply);
    return reply;
  });
  return replies[0] && { ...replies[0], rows };
}

export default function Comparison() {
  const { baseline, candidate } = useParams({ from: "/experiments/$baseline/compare/$candidate" });
  const { page } = usePage();
  const query = useQuery<Schemas["ExperimentComparison"] | undefined>({
    queryKey: ["get", ROUTE, baseline, candidate, page],
    queryFn: ({ signal }) => fetchComparison(baseline, candidate, page, signal),
    ...steadyWithin([baseline, candidate]),
    refetchInterval: ({ state }) => [state.data?.baseline, state.data?.candidate].some(isUnderWay) && 3 * POLL_MS,
    ...eachVisit,
  });
  const linkTo = ({ id, name }: Schemas["Experiment"]) => (
    <Link to="/experiments/$id" params={{ id }}>
      {name}
    </Link>
  );
  const about = query.data && (
    <>
      {linkTo(query.data.baseline)} → {linkTo(query.data.candidate)}
    </>
  );
  const actions = (
    <Group gap={8}>
      {query.data && <AddToQueue source={{ experiments: [query.data.baseline.id, query.data.candidate.id] }} />}
      <LinkButton
        to="/experiments/$baseline/compare/$candidate"
        params={{ baseline: candidate, candidate: baseline }}
        leftSection={<ArrowLeftRight />}
      >
        Swap the two
      </LinkButton>
    </Group>
  );

  return (
    <Page title="Comparison" about={about} actions={actions}>
      <Loaded query={query}>
        {(comparison) => (
          <Stack gap={12}>
            <Verdict comparison={comparison} />
            <Differences metrics={comparison.metrics} />
            <ComparedItems comparison={comparison} />
          </Stack>
        )}
      </Loaded>
    </Page>
  );
}
