import { Button } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { Compass, TriangleAlert } from "lucide-react";
import { Empty } from "@/ui/Empty";
import { Page } from "@/ui/Page";

export function NotFound() {
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is no page at this address">
        <Link to="/">Go to the overview</Link>
      </Empty>
    </Page>
  );
}

export function Crashed({ error }: { error: unknown }) {
  const reload = <Button onClick={() => location.reload()}>Reload</Button>;
  return (
    <Empty icon={TriangleAlert} title="This page could not be shown" action={reload}>
      {String(error)}
    </Empty>
  );
}
