import { useParams } from "@tanstack/react-router";
import { ArrowLeftRight } from "lucide-react";
import { api, readAt } from "@/api/client";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { SideBySide } from "./SideBySide";

export default function TraceDiff() {
  const { baseline, candidate } = useParams({ from: "/diff/$baseline/$candidate" });
  const query = api.useQuery("get", "/api/v1/diff/{baseline}/{candidate}", readAt({ baseline, candidate }));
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
    <Page title="Compare two traces" actions={swap}>
      <Loaded query={query}>{(diff) => <SideBySide diff={diff} />}</Loaded>
    </Page>
  );
}
