// Asks the server who is signed in, and starts the app afresh when the answer changes.

import { queryOptions } from "@tanstack/react-query";
import { createStore } from "@/lib/store";
import { onAccessChange, reportCaller, reportChange, reportEnd } from "./access";
import { client, dataOf, queryClient, WHOAMI_KEY, type Schemas } from "./client";
import { PROJECT_HEADER, showProject, shownProject, wantedProject } from "./project";

type Identity = Schemas["Identity"];

export const whoami = queryOptions({
  queryKey: WHOAMI_KEY,
  queryFn: ({ signal }) => identify(signal),
  staleTime: Infinity,
});

/** The project that this tab showed until the person's role in it was taken away. */
export const lostProject = createStore<string | undefined>(undefined);
onAccessChange((change) => change !== "signed-in" && lostProject.set(undefined));

const accessOf = ({ name, project, role, tenant }: Identity) => JSON.stringify([name, project, role, tenant]);

async function identify(signal: AbortSignal): Promise<Identity> {
  const before = queryClient.getQueryData<Identity>(WHOAMI_KEY);
  const reply = await askInWantedProject(signal);
  signal.throwIfAborted();
  if (before && [401, 403].includes(reply.response.status)) reportEnd("refused");
  const identity = dataOf<Identity>(reply);

  if (before?.name === identity.name && before.project !== identity.project) lostProject.set(shownProject());
  showProject(identity.person ? identity.project : undefined);
  if (before && accessOf(before) !== accessOf(identity)) reportChange("signed-in");
  reportCaller(identity.name);
  return identity;
}

/** It first asks with no project, since only the answer tells whether the caller is a person, and a member there. */
async function askInWantedProject(signal: AbortSignal) {
  const ask = (headers = {}) => client.GET("/api/v1/whoami", { params: { query: { quiet: true } }, headers, signal });
  const inDefault = await ask();
  const wanted = wantedProject();
  const isMember = inDefault.data?.projects.some(({ project }) => project === wanted);
  if (!isMember || inDefault.data?.project === wanted) return inDefault;

  const inWanted = await ask({ [PROJECT_HEADER]: wanted });
  return [403, 404].includes(inWanted.response.status) ? inDefault : inWanted;
}
