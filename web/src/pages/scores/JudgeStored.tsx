import { Button, Checkbox, Modal, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useState } from "react";
import { api } from "@/api/client";
import { plural } from "@/lib/format";
import { useWhere } from "@/lib/view";
import { JudgeMore } from "@/pages/proof/JudgeMore";
import { Loaded } from "@/ui/Loaded";
import { WithCode } from "@/ui/WithCode";

/** The button, and the dialog that shows the plan and asks for a yes. Closing it stops the judging. */
export function JudgeStored({ onOpen }: { onOpen: () => void }) {
  const [isOpen, { open, close }] = useDisclosure(false, { onOpen });
  return (
    <>
      <Button variant="default" size="xs" onClick={open}>
        Judge stored traces
      </Button>
      <Modal
        opened={isOpen}
        onClose={close}
        size="lg"
        title={<b>Judge stored traces</b>}
        closeButtonProps={{ "aria-label": "Close" }}
        transitionProps={{ exitDuration: 0 }}
      >
        <Plan />
      </Modal>
    </>
  );
}

function Plan() {
  const where = useWhere();
  const [isAll, setAll] = useState(false);
  const query = { where, rate: isAll ? 1 : undefined };
  // A plan that was kept would offer traces that have been judged since.
  const plan = api.useQuery("get", "/api/v1/judge", { params: { query } }, { gcTime: 0 });
  return (
    <Stack gap="sm">
      <Checkbox
        label="Judge every trace, and not only the share in the settings"
        checked={isAll}
        onChange={({ target }) => setAll(target.checked)}
      />
      <Loaded query={plan}>
        {(plan) => (
          <>
            <Text c="dimmed">
              {where.length > 0 ? `With ${where.join(", ")}, the` : "The"} store has {plural(plan.traces, "trace")} with
              text to judge. <WithCode text={(plan.left_out ?? []).join(" ").replace("`--all`", "The box above")} />
            </Text>
            <JudgeMore key={String(isAll)} plan={plan} />
          </>
        )}
      </Loaded>
    </Stack>
  );
}
