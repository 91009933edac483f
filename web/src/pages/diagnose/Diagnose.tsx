import { api, read } from "@/api/client";
import { Cohorts, type Pair } from "@/filters/Cohorts";
import { Findings } from "@/pages/findings/Findings";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Diagnosis } from "./Diagnosis";

export default function Diagnose() {
  return (
    <Page title="Why" about="What moved between two cohorts, and what caused it">
      <Cohorts>
        {(pair, diagnosis) => (diagnosis ? <Diagnosis diagnosis={diagnosis} /> : <Result pair={pair} />)}
      </Cohorts>
      <Findings />
    </Page>
  );
}

function Result({ pair }: { pair: Pair }) {
  const query = api.useQuery("get", "/api/v1/diagnose", read(pair));
  return <Loaded query={query}>{(diagnosis) => <Diagnosis diagnosis={diagnosis} />}</Loaded>;
}
