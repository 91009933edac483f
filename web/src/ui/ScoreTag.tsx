import { score } from "@/lib/format";
import { toneOf, useLowerIsBetter } from "@/lib/scores";
import { Tag } from "./Tag";

interface Props {
  name: string;
  value: number | null | undefined;
  /** Its two ends, where they are known. */
  scale?: number[];
  bare?: boolean;
}

export function ScoreTag({ name, value, scale: [low = 0, high = 1] = [], bare }: Props) {
  const lowerIsBetter = useLowerIsBetter();
  const share = value == null ? null : (value - low) / (high - low);
  return (
    <Tag tone={toneOf(share, lowerIsBetter(name))} title={`${name} ${score(value)}`}>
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
