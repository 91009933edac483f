import { client, read, type Schemas } from "@/api/client";
import { useDiagnosis } from "@/api/hooks";
import { Cohorts, type Pair } from "@/filters/Cohorts";
import { EarlierFindings } from "@/pages/findings/FindingList";
import { KeepFinding } from "@/pages/findings/KeepFinding";
import { Provable } from "@/pages/proof/Provable";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";

export default function Diagnose() {
  return (
    <Page title="Why" about="What moved between two cohorts, and what may have caused it">
      <Cohorts>
        {(pair, diagnosis) => (diagnosis ? <Keepable pair={pair} diagnosis={diagnosis} /> : <Result pair={pair} />)}
      </Cohorts>
      <EarlierFindings />
    </Page>
  );
}

function Result({ pair }: { pair: Pair }) {
  return <Loaded query={useDiagnosis(pair)}>{(diagnosis) => <Keepable pair={pair} diagnosis={diagnosis} />}</Loaded>;
}

function Keepable({ pair, diagnosis }: { pair: Pair; diagnosis: Schemas["Diagnosis"] }) {
  const keep = <KeepFinding ask={() => client.GET("/api/v1/diagnose", read(pair))} />;
  // The key clears "Kept", and the proof that was started here, when the cohorts change.
  return <Provable key={JSON.stringify(pair)} diagnosis={diagnosis} actions={keep} />;
}
