import { useRouter } from "@tanstack/react-router";
import { BookmarkPlus } from "lucide-react";
import type { MouseEvent } from "react";
import { PREFIX } from "@/api/address";
import { api, refresh, type Schemas } from "@/api/client";
import { useMayCurate } from "@/api/hooks";
import { pageOf } from "@/app/places";
import { Confirm } from "@/ui/Confirm";
import { DataTable, type Column } from "@/ui/DataTable";
import { Empty } from "@/ui/Empty";
import { Outcome } from "@/ui/Outcome";
import { Panel } from "@/ui/Panel";

type SavedView = Schemas["SavedView"];

function parametersOf(address: string) {
  const parameters = [...new URLSearchParams(/\?.*/s.exec(address)?.[0])];
  return parameters.map(([name, value]) => (name === "where" ? value : `${name}=${value}`)).join(" ");
}

const COLUMNS: Column<SavedView>[] = [
  { title: "View", wraps: true, cell: (view) => <ViewLink {...view} /> },
  { title: "Page", cell: ({ address = "" }) => pageOf(address) },
  { title: "With", minor: true, cell: ({ address = "" }) => <span className="mono">{parametersOf(address)}</span> },
];

const DELETE: Column<SavedView> = {
  title: "Change",
  width: 90,
  cell: ({ name = "" }) => <Delete key={name} name={name} />,
};

export function SavedViews({ views }: { views: SavedView[] }) {
  const mayCurate = useMayCurate();
  return (
    <Panel flush title="Saved views">
      <DataTable
        label="Views"
        rows={views}
        columns={mayCurate ? [...COLUMNS, DELETE] : COLUMNS}
        empty={
          <Empty icon={BookmarkPlus} title="No saved views yet">
            {mayCurate
              ? "On any page, this button beside the logo saves the view, with its filters and order."
              : "The text or admin role can save any page, with its filters and order."}
          </Empty>
        }
      />
    </Panel>
  );
}

/** The router's links take a route and its parameters, and a view has only an address. */
function ViewLink({ name, address = "/" }: SavedView) {
  const { history } = useRouter();
  function open(event: MouseEvent) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.push(PREFIX + address);
  }
  return (
    <a href={PREFIX + address} onClick={open}>
      {name}
    </a>
  );
}

function Delete({ name }: { name: string }) {
  const remove = api.useMutation("delete", "/api/v1/views/{name}", { onSuccess: () => refresh("/api/v1/dashboards") });
  return (
    <>
      <Confirm
        label="Delete"
        size="compact-xs"
        warning={`This deletes the view “${name}”, for everyone.`}
        loading={remove.isPending}
        onConfirm={() => remove.mutate({ params: { path: { name } } })}
      />
      {remove.error && <Outcome of={remove} />}
    </>
  );
}
