import { ActionIcon, Menu } from "@mantine/core";
import { Ellipsis } from "lucide-react";
import { titleOf } from "./ChartPanel";
import type { Chart } from "./saving";

interface Props {
  charts: Chart[];
  chart: Chart;
  place: number;
  disabled: boolean;
  onEdit: () => void;
  onRemove: () => void;
  onReorder: (charts: Chart[]) => void;
}

export function ChartMenu({ charts, chart, place, disabled, onEdit, onRemove, onReorder }: Props) {
  const moveTo = (next: number) => onReorder(charts.toSpliced(place, 1).toSpliced(next, 0, chart));
  return (
    <Menu shadow="md" position="bottom-end" withInitialFocusPlaceholder={false}>
      <Menu.Target>
        <ActionIcon aria-label={`Change ${titleOf(chart)}`}>
          <Ellipsis />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item onClick={onEdit}>Edit</Menu.Item>
        <Menu.Item disabled={disabled || place === 0} onClick={() => moveTo(place - 1)}>
          Move earlier
        </Menu.Item>
        <Menu.Item disabled={disabled || place === charts.length - 1} onClick={() => moveTo(place + 1)}>
          Move later
        </Menu.Item>
        <Menu.Item disabled={disabled} onClick={onRemove}>
          Remove
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
