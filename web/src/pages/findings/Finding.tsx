import { Navigate, useParams } from "@tanstack/react-router";
import { api } from "@/api/client";
import { moment } from "@/lib/format";
import { Diagnosis } from "@/pages/diagnose/Diagnosis";
import { SideBySide } from "@/pages/diff/SideBySide";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";

export default function Finding() {
  const path = useParams({ from: "/findings/$id" });
  const query = api.useQuery("get", "/api/v1/findings/{id}", { params: { path } });
  return (
    <Page title="Finding" about={query.data && `As it was on ${moment(query.data.time)}`}>
      <Loaded query={query}>
        {({ diagnosis, diff, proof }) => {
          if (proof) return <Navigate to="/proofs/$id" params={path} replace />;
          return diagnosis ? <Diagnosis diagnosis={diagnosis} /> : diff && <SideBySide diff={diff} />;
        }}
      </Loaded>
    </Page>
  );
}
