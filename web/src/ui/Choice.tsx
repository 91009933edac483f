import { Select, type SelectProps } from "@mantine/core";

interface Props extends Omit<SelectProps, "onChange" | "label"> {
  label: string;
  onChange: (value: string | undefined) => void;
}

/** A small select with its label inside, for a toolbar. */
export function Choice({ label, value, onChange, ...props }: Props) {
  return (
    <Select
      size="xs"
      w={210}
      aria-label={label}
      leftSection={<span className="muted">{label}</span>}
      leftSectionWidth={`calc(${label.length * 0.85}ch + 18px)`}
      leftSectionPointerEvents="none"
      leftSectionProps={{ style: { fontSize: "0.75rem", whiteSpace: "nowrap" } }}
      clearButtonProps={{ "aria-label": `Clear ${label}` }}
      value={value ?? null}
      onChange={(chosen) => onChange(chosen ?? undefined)}
      {...props}
    />
  );
}
