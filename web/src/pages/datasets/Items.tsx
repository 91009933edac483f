import { Box, Button, Group, Text } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { count, plural } from "@/lib/format";
import { useView } from "@/lib/view";
import { Choice } from "@/ui/Choice";
import { DataTable, type Column } from "@/ui/DataTable";
import { Dialog } from "@/ui/Dialog";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { FootPager, Pager } from "@/ui/Pager";
import { Panel } from "@/ui/Panel";
import { Tag } from "@/ui/Tag";
import { ItemForm } from "./ItemForm";
import { Gist, SourceLink, WITHHELD } from "./ItemParts";
import { useMayExperiment } from "./queries";
import { useItems } from "./useItems";

type Item = Schemas["DatasetItem"];

const COLUMNS: Column<Item>[] = [
  {
    title: "Input",
    wraps: true,
    width: "40%",
    cell: ({ input, images = [], is_withheld }) =>
      is_withheld ? (
        <Text c="dimmed">{WITHHELD}</Text>
      ) : (
        <Group gap={6} wrap="nowrap">
          <Gist value={input} />
          {images.length > 0 && <Tag>{plural(images.length, "image")}</Tag>}
        </Group>
      ),
  },
  { title: "Expected", wraps: true, minor: true, cell: (item) => <Expected item={item} /> },
];
const SPLIT: Column<Item> = {
  title: "Split",
  minor: true,
  width: 100,
  cell: ({ split }) => split && <Tag>{split}</Tag>,
};
const SOURCE: Column<Item> = { title: "From", width: 130, cell: (item) => <SourceLink item={item} /> };

/** An item from a bad trace has no expected answer, and the recorded one says why it is here. */
function Expected({ item: { expected, metadata } }: { item: Item }) {
  const recorded = metadata?.recorded_answer;
  if (expected != null || typeof recorded !== "string") return <Gist value={expected} />;
  return <Gist dimmed value={`None. It was answered: ${recorded}`} />;
}

interface Props {
  dataset: Schemas["Dataset"];
  onEdit: (edited: Schemas["DatasetEdited"]) => void;
}

export function Items({ dataset, onEdit }: Props) {
  const [{ split }, change] = useView();
  const { query, total } = useItems(dataset, split);
  const [opened, setOpened] = useState<Item>();
  const mayEdit = useMayExperiment() && dataset.version === dataset.latest_version;
  const splits = Object.entries(dataset.splits).map(([value, items]) => ({
    value,
    label: `${value} (${count(items)})`,
  }));

  const action = (item: Item) =>
    !item.is_withheld && (
      <Button variant="subtle" size="compact-xs" onClick={() => setOpened(item)}>
        {mayEdit ? "Edit" : "Open"}
      </Button>
    );
  const actions = (
    <>
      {(splits.length > 0 || split) && (
        <Choice
          label="Split"
          placeholder="all"
          clearable
          data={split && total === 0 ? [...splits, split] : splits}
          value={split}
          onChange={(split) => change({ split, page: undefined })}
        />
      )}
      <Pager total={total} />
    </>
  );

  return (
    <Panel flush title="Items" about={split && `${count(total)} in this split`} actions={actions}>
      <Loaded query={query}>
        {(items) => (
          <Box aria-busy={query.isPlaceholderData}>
            <DataTable
              label="The dataset’s items"
              rows={items}
              columns={[
                ...COLUMNS,
                ...(splits.length > 0 ? [SPLIT] : []),
                ...(dataset.from_traces > 0 ? [SOURCE] : []),
                { title: "Action", numeric: true, width: 70, cell: action },
              ]}
              empty={<Empty title="No items in this version" />}
            />
            <FootPager total={total} />
          </Box>
        )}
      </Loaded>
      {opened && (
        <Dialog opened onClose={() => setOpened(undefined)} size="xl" title={mayEdit ? "Edit the item" : "The item"}>
          <ItemForm
            dataset={dataset.name}
            item={opened}
            readOnly={!mayEdit}
            onDone={(edited) => {
              setOpened(undefined);
              onEdit(edited);
            }}
          />
        </Dialog>
      )}
    </Panel>
  );
}
