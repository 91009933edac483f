import { ActionIcon, Drawer, Group } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { Link } from "@tanstack/react-router";
import { ChevronDown, ChevronUp, Maximize2, X } from "lucide-react";
import type { ReactNode } from "react";
import { useView, type View } from "@/lib/view";
import { useIsDialogOpen } from "@/ui/Dialog";
import { LinkButton } from "@/ui/LinkButton";
import { MissingData } from "@/ui/MissingData";
import { TraceView } from "./TraceView";

/** Opens a trace in the page's drawer. */
export function TraceLink({ id, children }: { id: string; children: ReactNode }) {
  return (
    <Link to="." search={(view: View) => ({ ...view, trace: id, span: undefined })} resetScroll={false}>
      {children}
    </Link>
  );
}

/** The trace that the address names, over the page. `ids` are the page's traces, for next and previous. */
export function TraceDrawer({ ids }: { ids: string[] }) {
  const [{ trace, span, spans, tab, search }, change] = useView();
  const index = ids.indexOf(trace ?? "");
  const [previous, next] = [ids[index - 1], ids[index + 1]];
  const open = (id: string | undefined) => id && change({ trace: id, span: undefined }, { replace: !!trace });
  const close = () => change({ trace: undefined, span: undefined, spans: undefined, tab: undefined });
  const isCovered = useIsDialogOpen();
  useHotkeys([
    ["j", () => isCovered || open(next)],
    ["k", () => isCovered || open(previous)],
  ]);

  return (
    <Drawer.Root
      opened={!!trace}
      onClose={close}
      closeOnEscape={!isCovered}
      position="right"
      size="min(100vw, max(76vw, 56rem))"
      lockScroll={false}
      transitionProps={{ duration: 140, exitDuration: 0 }}
    >
      <Drawer.Overlay backgroundOpacity={0.25} />
      <Drawer.Content aria-label="Trace" styles={{ content: { display: "flex", flexDirection: "column" } }}>
        <Group gap={4} px={10} py={6} bg="var(--canvas)" style={{ borderBottom: "1px solid var(--line)" }}>
          <ActionIcon aria-label="Close" title="Close (Esc)" onClick={close}>
            <X />
          </ActionIcon>
          <ActionIcon
            aria-label="Previous trace"
            title="Previous (K)"
            disabled={!previous}
            onClick={() => open(previous)}
          >
            <ChevronUp />
          </ActionIcon>
          <ActionIcon aria-label="Next trace" title="Next (J)" disabled={!next} onClick={() => open(next)}>
            <ChevronDown />
          </ActionIcon>
          <LinkButton
            to="/traces/$id"
            params={{ id: trace ?? "" }}
            search={{ span, spans, tab, search }}
            variant="subtle"
            ml="auto"
            leftSection={<Maximize2 />}
          >
            Full page
          </LinkButton>
        </Group>
        {/* The drawer covers the page's banner. */}
        <MissingData />
        {trace && <TraceView key={trace} id={trace} />}
      </Drawer.Content>
    </Drawer.Root>
  );
}
