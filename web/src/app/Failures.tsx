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

/** A page's code is fetched when it is first opened, which fails if the server is down or has been upgraded. */
export const CODE_NOT_LOADED = "The server did not send it. Check that the server is running, and reload.";

export function Crashed({ error }: { error: unknown }) {
  const reload = <Button onClick={() => location.reload()}>Reload</Button>;
  const isNotLoaded = error instanceof Error && error.message === CODE_NOT_LOADED;
  return (
    <div role="alert">
      <Empty icon={TriangleAlert} title="This page could not be shown" action={reload}>
        {isNotLoaded ? CODE_NOT_LOADED : "That is a fault in tellwhy. The browser’s console has the details."}
      </Empty>
    </div>
  );
}
