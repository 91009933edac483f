import { useState, type ChangeEvent } from "react";
import { readAmount } from "@/lib/numbers";

/** A number that is being typed, and the props of its box. */
export function useAmount(kind: "number" | "count") {
  const [typed, setTyped] = useState("");
  const { value, problem } = readAmount(typed, kind);
  const onChange = ({ target }: ChangeEvent<HTMLInputElement>) => setTyped(target.value);
  return { value, problem, props: { value: typed, error: problem, onChange } };
}
