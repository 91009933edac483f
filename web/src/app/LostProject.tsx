import { Box, Button, Group } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useIdentity } from "@/api/hooks";
import { lostProject } from "@/api/whoami";
import { Notice } from "@/ui/Tag";

/** The app has moved to another project by itself, which nobody should have to notice from the data. */
export function LostProject() {
  const lost = lostProject.useValue();
  const project = useIdentity().data?.project;
  if (!lost || lost === project) return null;
  return (
    <Box mx={24} mt="sm">
      <Notice tone="warn" icon={<TriangleAlert />}>
        <Group role="status" justify="space-between" gap={8}>
          You no longer have a role in “{lost}”. This is the project “{project}”.
          <Button variant="default" size="compact-xs" onClick={() => lostProject.set(undefined)}>
            Dismiss
          </Button>
        </Group>
      </Notice>
    </Box>
  );
}
