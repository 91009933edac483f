import { api, read, readAt, refresh, type Schemas } from "@/api/client";
import { eachVisit, steadyWithin } from "@/api/hooks";

type Experiment = Schemas["Experiment"];

const ROUTE = "/api/v1/experiments/{name}";
export const POLL_MS = 1000;

/** An open one gets its answers from an SDK, and one that an error has stopped is tried again. */
export const isUnderWay = (experiment: Experiment | undefined) =>
  experiment?.state === "running" || experiment?.state === "waiting" || experiment?.state === "open";

export const useExperiments = (dataset: string | undefined, limit: number, enabled = true) =>
  api.useQuery("get", "/api/v1/experiments", read({ dataset, limit }), {
    ...steadyWithin(dataset),
    enabled,
    staleTime: 0,
    refetchInterval: ({ state }) => (state.data?.experiments.some(isUnderWay) ? 3 * POLL_MS : false),
  });

/** An experiment, asked for again for as long as it runs. */
export const useExperiment = (name: string) =>
  api.useQuery("get", ROUTE, readAt({ name }), {
    ...eachVisit,
    refetchInterval: ({ state }) => isUnderWay(state.data) && POLL_MS,
  });

export const refreshExperiments = () => Promise.all([refresh(ROUTE), refresh("/api/v1/experiments")]);

/** A part of the key of what is read about an experiment. It changes when that starts, ends or is resumed. */
export const stageOf = (experiment: Experiment) => [experiment.state, experiment.job_id];
