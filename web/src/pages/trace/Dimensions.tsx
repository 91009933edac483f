import { Group, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import type { Schemas } from "@/api/client";
import { filterOn } from "@/filters/conditions";
import { Tag } from "@/ui/Tag";

/** A trace's dimensions and flags. Each leads to the traces that share it. */
export function Dimensions({ trace }: { trace: Schemas["TraceView"] }) {
  const flags = Object.entries(trace.flags).map(([name, value]) => [`flag.${name}`, value] as const);
  const all = [...Object.entries(trace.dimensions), ...flags];
  if (all.length === 0) return null;
  return (
    <Group component="section" aria-label="Dimensions" gap={4}>
      <Text component="h2" fw={600} w="100%" mb={2}>
        Dimensions
      </Text>
      {all.map(([name, value]) => (
        <Link key={name} to="/traces" search={{ where: [filterOn(name, value)] }} style={{ maxWidth: "100%" }}>
          <Tag title={`All traces with ${name}=${value}`}>
            {name} <span style={{ color: "var(--ink)" }}>{value}</span>
          </Tag>
        </Link>
      ))}
    </Group>
  );
}
