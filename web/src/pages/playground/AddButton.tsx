import { Button } from "@mantine/core";
import { Plus } from "lucide-react";

export function AddButton({ onClick, children }: { onClick: () => void; children: string }) {
  return (
    <Button variant="subtle" size="compact-xs" leftSection={<Plus />} style={{ alignSelf: "start" }} onClick={onClick}>
      {children}
    </Button>
  );
}
