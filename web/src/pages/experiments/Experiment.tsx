import { Stack } from "@mantine/core";
import { Link, useParams } from "@tanstack/react-router";
import { TriangleAlert } from "lucide-react";
import { problemOf, type Schemas } from "@/api/client";
import { count, moment, plural } from "@/lib/format";
import { Definition } from "@/pages/prompts/Definition";
import { Facts } from "@/ui/Facts";
import { Fold } from "@/ui/Fold";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Progress } from "@/ui/Progress";
import { Notice } from "@/ui/Tag";
import { WithCode } from "@/ui/WithCode";
import { Actions } from "./Actions";
import { DatasetLink, keptPromptOf, StateTag, taskOf } from "./parts";
import { isUnderWay, useExperiment } from "./queries";
import { Runs } from "./Runs";
import { Totals } from "./Totals";

export default function Experiment() {
  const { id } = useParams({ from: "/experiments/$id" });
  const query = useExperiment(id);
  const experiment = query.data;
  // An experiment outlasts a restart of the server, so it stays on screen through one.
  const isStalled = isUnderWay(experiment) && !!query.error && problemOf(query.error).code === "unavailable";
  const state = experiment && (
    <span role="status">
      <StateTag experiment={experiment} />
    </span>
  );

  return (
    <Page
      title={experiment?.name ?? "Experiment"}
      about={state}
      actions={experiment && <Actions experiment={experiment} />}
    >
      <Loaded query={isStalled ? { ...query, error: null } : query}>
        {(experiment) => (
          <Stack gap={12}>
            <About experiment={experiment} />
            {isStalled && (
              <Notice tone="warn" icon={<TriangleAlert />}>
                This may be out of date. {problemOf(query.error).error}
              </Notice>
            )}
            <Status experiment={experiment} />
            <Totals totals={experiment.totals} />
            <OwnScores experiment={experiment} />
            {experiment.definition && (
              <Fold title="The prompt" startsOpen={false}>
                <Definition definition={experiment.definition} />
              </Fold>
            )}
            <Runs experiment={experiment} />
          </Stack>
        )}
      </Loaded>
    </Page>
  );
}

function About({ experiment }: { experiment: Schemas["Experiment"] }) {
  const { items, repeat, time, who } = experiment;
  const prompt = keptPromptOf(experiment);
  const task = prompt ? (
    <Link to="/prompts/$name" params={{ name: prompt.name }} search={{ version: prompt.version }}>
      {taskOf(experiment)}
    </Link>
  ) : (
    taskOf(experiment)
  );
  return (
    <Facts
      facts={[
        ["Task", task],
        ["Dataset", <DatasetLink key="dataset" experiment={experiment} />],
        ["Runs on", plural(items, "item") + (repeat > 1 ? `, ${repeat} times each` : "")],
        ["Started", moment(time)],
        ["By", who],
      ]}
    />
  );
}

function OwnScores({ experiment }: { experiment: Schemas["Experiment"] }) {
  const scores = Object.entries(experiment.own_scores ?? {});
  if (scores.length === 0) return null;
  return <Facts facts={scores.map(([name, value]) => [`${name} (of the whole run)`, String(value)])} />;
}

function Status({ experiment }: { experiment: Schemas["Experiment"] }) {
  const { items, repeat, totals, note } = experiment;
  const planned = items * repeat;
  return (
    <>
      {(isUnderWay(experiment) || totals.runs < planned) && (
        <Progress
          label="Runs"
          done={totals.runs}
          total={planned}
          text={`${count(totals.runs)} of ${plural(planned, "run")}`}
        />
      )}
      {note && (
        <Notice tone="warn" icon={<TriangleAlert />}>
          <WithCode text={note} />
        </Notice>
      )}
    </>
  );
}
