import { Navigate, useParams } from "@tanstack/react-router";
import { api } from "@/api/client";
import { moment } from "@/lib/format";
import { Diagnosis } from "@/pages/diagnose/Diagnosis";
import { Snapshot } from "@/pages/diagnose/Snapshot";
import { SideBySide } from "@/pages/diff/SideBySide";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";

export default function Finding() {
  const path = useParams({ from: "/findings/$id" });
  const query = api.useQuery("get", "/api/v1/findings/{id}", { params: { path } });
  return (
    <Page title="Finding" about={query.data && `As it was on ${moment(query.data.time)}`}>
      <Loaded query={query}>
        {({ id, time, diagnosis, diff, proof }) => {
          if (proof) return <Navigate to="/proofs/$id" params={{ id }} replace />;
          if (!diagnosis) return diff && <SideBySide diff={diff} />;
          return (
            <>
              <Snapshot diagnosis={diagnosis} time={time} />
              <Diagnosis diagnosis={diagnosis} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
