import { Box, Group, Switch, TextInput } from "@mantine/core";
import { useDebouncedCallback, useHotkeys } from "@mantine/hooks";
import { Search } from "lucide-react";
import { useRef, useState } from "react";
import { api, read } from "@/api/client";
import { useMayReadText } from "@/api/hooks";
import { plotOf } from "@/charts/plots";
import { TimeChart } from "@/charts/TimeChart";
import { GroupChoice } from "@/filters/GroupChoice";
import { Scope } from "@/filters/Scope";
import { compact, plural } from "@/lib/format";
import { useScoreNames } from "@/lib/scores";
import { useView, useWhere, type View } from "@/lib/view";
import { AddToDataset } from "@/pages/datasets/AddToDataset";
import { AddToQueue } from "@/pages/reviews/AddToQueue";
import { Cost } from "@/ui/Cost";
import { Page } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Export } from "./Export";
import { Groups } from "./Groups";
import { TraceList } from "./TraceList";

/** The change that ends a grouping. The order of groups means nothing to traces. */
const ungrouped = ({ by }: View): View => (by ? { by: undefined, sort: undefined } : {});

export default function Traces() {
  const [view, change] = useView();
  const where = useWhere();
  const { search } = view;
  const refetchInterval = view.live ? 5000 : false;
  const series = api.useQuery("get", "/api/v1/series", read({ where, search }), { refetchInterval }).data;
  const mainScore = useScoreNames(series?.scores)[0];
  // A live list is the latest first, and a grouped list's order is of its groups.
  const sort = view.live ? "-start_time" : view.by ? undefined : view.sort;
  const query = { where, search, sort };
  const total = series?.total;

  const actions = (
    <Group gap={8}>
      <Switch
        label="Live"
        size="xs"
        checked={!!view.live}
        onChange={({ target }) => change({ live: target.checked ? "on" : undefined, ...ungrouped(view) })}
      />
      <GroupChoice
        label="Group by"
        placeholder="nothing"
        w={230}
        clearable
        value={view.by}
        onChange={(by) => change({ by, sort: undefined, live: undefined })}
      />
      <AddToDataset source={{ where, search }} disabled={!total} />
      <AddToQueue source={{ where, search }} disabled={!total} />
      <Export key={JSON.stringify(query)} query={query} />
    </Group>
  );

  return (
    <Page
      title="Traces"
      fill={!view.by}
      about={
        total && (
          <>
            {plural(total.traces, "trace")} · <Cost of={total} />
          </>
        )
      }
      actions={actions}
    >
      <Scope>
        <SearchBox />
      </Scope>
      {series && total && (
        <Box flex="none" mt={-6} mb={-4}>
          <TimeChart
            label="Traces over time"
            series={series}
            kind="bars"
            height={84}
            format={compact}
            plots={[
              plotOf(series, "Without an error", "var(--violet)", (point) => point.traces - point.errors),
              plotOf(series, "With an error", "var(--red)", (point) => point.errors),
            ]}
          />
        </Box>
      )}
      {view.by ? (
        <Panel flush>
          <Groups by={view.by} />
        </Panel>
      ) : (
        <TraceList query={query} isLive={!!view.live} mainScore={mainScore} />
      )}
    </Page>
  );
}

function SearchBox() {
  const [view, change] = useView();
  const { search = "" } = view;
  const maySearch = useMayReadText();
  // What is being typed stands in for the address until it is written there.
  const [typed, setTyped] = useState<string>();
  const submit = useDebouncedCallback((text: string) => change({ search: text }, { replace: !!search }), 350);
  const input = useRef<HTMLInputElement>(null);
  useHotkeys([["/", () => input.current?.focus()]]);

  return (
    <TextInput
      ref={input}
      type="search"
      flex="2 1 11rem"
      aria-label="Search text"
      leftSection={<Search />}
      disabled={!maySearch}
      placeholder={maySearch ? "Search the text" : "Your role cannot search text"}
      value={typed ?? search}
      onChange={({ target }) => {
        setTyped(target.value);
        submit(target.value);
      }}
      onBlur={() => {
        submit.flush();
        setTyped(undefined);
      }}
    />
  );
}
