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
import { Pager } from "@/ui/Pager";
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
    width: "45%",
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
  { title: "Expected", wraps: true, minor: true, cell: ({ expected }) => <Gist value={expected} /> },
  { title: "Split", minor: true, width: 100, cell: ({ split }) => split && <Tag>{split}</Tag> },
  { title: "From", width: 130, cell: (item) => <SourceLink item={item} /> },
];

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
              columns={[...COLUMNS, { title: "Action", numeric: true, width: 70, cell: action }]}
              empty={<Empty title="No items in this version" />}
            />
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
