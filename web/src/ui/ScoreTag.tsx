import { score } from "@/lib/format";
import { toneOf, useLowerIsBetter } from "@/lib/scores";
import { Tag } from "./Tag";

export function ScoreTag({ name, value, bare }: { name: string; value: number | null | undefined; bare?: boolean }) {
  const lowerIsBetter = useLowerIsBetter();
  return (
    <Tag tone={toneOf(value, lowerIsBetter(name))} title={`${name} ${score(value)}`}>
      <b>{score(value)}</b>
      {!bare && ` ${name}`}
    </Tag>
  );
}

/** A trace's or a session's scores, with the `main` one first. */
export function ScoreTags({
  scores = {},
  main,
  most = Infinity,
}: {
  scores?: Record<string, number>;
  main?: string;
  most?: number;
}) {
  const entries = Object.entries(scores).sort(([a], [b]) => Number(b === main) - Number(a === main));
  const others = entries.slice(most).map(([name, value]) => `${name} ${score(value)}`);
  return (
    <>
      {entries.slice(0, most).map(([name, value]) => (
        <ScoreTag key={name} name={name} value={value} />
      ))}
      {others.length > 0 && (
        <small className="muted" title={others.join("\n")}>
          +{others.length}
        </small>
      )}
    </>
  );
}
