import { Group, Text } from "@mantine/core";
import { useNavigate, useParams } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import { useState } from "react";
import { api, problemOf, read, refresh, type Schemas } from "@/api/client";
import { steadyWithin, useIsAdmin, useMayReadTraces, useMayReplay } from "@/api/hooks";
import { filterOn } from "@/filters/conditions";
import { count, plural } from "@/lib/format";
import { Confirm } from "@/ui/Confirm";
import { LeftOut } from "@/ui/LeftOut";
import { LinkButton } from "@/ui/LinkButton";
import { Loaded } from "@/ui/Loaded";
import { Outcome } from "@/ui/Outcome";
import { Page } from "@/ui/Page";
import { Paged } from "@/ui/Paged";
import { Fetching } from "./Fetching";
import { KeptVersion } from "./KeptVersion";
import { Labels } from "./Labels";
import { Moves } from "./Moves";
import styles from "./Prompt.module.css";

const FIRST_VERSIONS = 20;
const MOST_VERSIONS = 500;

export default function Prompt() {
  const { name } = useParams({ from: "/prompts/$name" });
  const [limit, setLimit] = useState(FIRST_VERSIONS);
  const history = api.useQuery(
    "get",
    "/api/v1/prompts/{name}/history",
    { params: { path: { name }, query: { limit, wait: false } } },
    steadyWithin(name),
  );
  const navigate = useNavigate();
  const remove = api.useMutation("delete", "/api/v1/prompts/{name}", {
    async onSuccess() {
      await refresh("/api/v1/prompts");
      await navigate({ to: "/prompts" });
      // Only now, since the page that is left would ask for it again.
      void refresh("/api/v1/prompts/{name}/history");
    },
  });
  const isAdmin = useIsAdmin();
  const mayEdit = useMayReplay();
  const latest = history.data?.versions[0];

  const actions = latest && (
    <Group gap={8}>
      {isAdmin && (
        <Confirm
          label="Delete"
          warning="All of its versions are deleted for good. Its traces stay."
          loading={remove.isPending}
          onConfirm={() => remove.mutate({ params: { path: { name } } })}
        />
      )}
      {mayEdit && (
        <LinkButton
          to="/playground"
          search={{ prompt: `${name}@${latest.version}` }}
          variant="filled"
          leftSection={<Plus />}
        >
          New version
        </LinkButton>
      )}
    </Group>
  );

  return (
    <Page title={name} about={latest && `A prompt with ${plural(latest.version, "version")}`} actions={actions}>
      {remove.error && <Outcome of={remove} />}
      <Loaded query={history}>
        {(history) => (
          <div className={styles.layout}>
            <div className={styles.side}>
              <Labels history={history} />
              <Fetching history={history} />
              <Moves moves={history.moves} />
            </div>
            <div className={styles.versions}>
              <Versions
                history={history}
                fetchMore={history.more && limit < MOST_VERSIONS ? () => setLimit(MOST_VERSIONS) : undefined}
              />
              {history.more && limit === MOST_VERSIONS && (
                <LeftOut>Only the latest {MOST_VERSIONS} versions are listed.</LeftOut>
              )}
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Versions({ history, fetchMore }: { history: Schemas["PromptHistory"]; fetchMore?: () => void }) {
  const where = [filterOn("template", history.name)];
  const { data: traffic, error } = api.useQuery("get", "/api/v1/templates", read({ where }), {
    enabled: useMayReadTraces(),
  });
  const templates = traffic?.templates.filter(({ name, is_inferred }) => name === history.name && !is_inferred);
  return (
    <>
      {error && (
        <Text role="alert" c="var(--bad)">
          The figures of its traffic did not load: {problemOf(error).error}
        </Text>
      )}
      <Paged items={history.versions} size={5} fetchMore={fetchMore}>
        {(version) => (
          <KeptVersion key={version.version} version={version} labels={history.labels} templates={templates} />
        )}
      </Paged>
      {traffic && traffic.sampled_traces < traffic.traces && (
        <Text c="dimmed" fz="xs">
          The figures are from a sample: {count(traffic.sampled_traces)} of {plural(traffic.traces, "trace")}.
        </Text>
      )}
    </>
  );
}
