import { useState, type ComponentProps } from "react";
import { useFields } from "@/api/hooks";
import { CALENDAR_UNITS } from "@/lib/calendar";
import { unique } from "@/lib/lists";
import { Choice } from "@/ui/Choice";
import { DIMENSIONS } from "./dimensions";

const FAMILIES = { "score.": "Scores", "flag.": "Flags", "attr.": "Attributes" };
/** No list has the keys inside JSON or the names of tags, so those are typed. */
const TYPED = /^(attr|metadata|tag|score|flag)\.\S/;

interface Props extends Omit<ComponentProps<typeof Choice>, "data"> {
  /** What only this page can group by. */
  more?: string[];
}

/** Chooses what to group by: a dimension, a period, or any attribute, tag or score. */
export function GroupChoice({ more = [], value, ...props }: Props) {
  const [typed, setTyped] = useState("");
  const fields = (useFields().data?.fields ?? []).map(({ name }) => name);
  const groups = [
    { group: "Dimensions", items: [...DIMENSIONS, "topic", "tag", ...more] },
    { group: "Periods", items: [...CALENDAR_UNITS] },
    ...Object.entries(FAMILIES).map(([prefix, group]) => ({
      group,
      items: fields.filter((name) => name.startsWith(prefix)),
    })),
  ];
  const listed = new Set(groups.flatMap(({ items }) => items));
  const own = unique([value ?? "", TYPED.test(typed) ? typed.trim() : ""]).filter((name) => name && !listed.has(name));
  const hint = { value: "", label: "Choose, or type attr.KEY or tag.NAME", disabled: true };

  return (
    <Choice
      searchable
      selectFirstOptionOnChange
      spellCheck={false}
      comboboxProps={{ width: 300, position: "bottom-end" }}
      maxDropdownHeight={360}
      nothingFoundMessage="Type attr.KEY, attr.metadata.KEY or tag.NAME"
      data={[hint, ...groups, { group: "As typed", items: own }]}
      value={value}
      onSearchChange={setTyped}
      onFocus={({ target }) => target.select()}
      {...props}
    />
  );
}
