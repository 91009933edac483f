import { useParams } from "@tanstack/react-router";
import { ArrowLeftRight } from "lucide-react";
import { api, client, readAt } from "@/api/client";
import { KeepFinding } from "@/pages/findings/KeepFinding";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { SideBySide } from "./SideBySide";

const ROUTE = "/api/v1/diff/{baseline}/{candidate}";

export default function TraceDiff() {
  const { baseline, candidate } = useParams({ from: "/diff/$baseline/$candidate" });
  const path = { baseline, candidate };
  const query = api.useQuery("get", ROUTE, { params: { path, query: { wait: false, keep: false } } });
  const keep = query.isSuccess && <KeepFinding ask={() => client.GET(ROUTE, readAt(path))} />;
  const swap = (
    <LinkButton
      to="/diff/$baseline/$candidate"
      params={{ baseline: candidate, candidate: baseline }}
      leftSection={<ArrowLeftRight />}
    >
      Swap sides
    </LinkButton>
  );
  return (
    <Page
      title="Compare two traces"
      actions={
        <>
          {keep}
          {swap}
        </>
      }
    >
      <Loaded query={query}>{(diff) => <SideBySide diff={diff} />}</Loaded>
    </Page>
  );
}
