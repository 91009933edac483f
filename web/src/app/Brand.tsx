import { Group } from "@mantine/core";
import logo from "./logo.svg";

export function Brand() {
  return (
    <Group component="span" gap={8} px={8} fz={16} fw={650} lts="-0.02em">
      <img src={logo} alt="" width={22} height={22} />
      tellwhy
    </Group>
  );
}
