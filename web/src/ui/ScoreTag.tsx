import { score } from "@/lib/format";
import { toneOf, useLowerIsBetter, useScale } from "@/lib/scores";
import { Tag } from "./Tag";

interface Props {
  name: string;
  value: number | null | undefined;
  /** Its two ends, for a version that may not be the latest. */
  scale?: number[];
  bare?: boolean;
}

export function ScoreTag({ name, value, scale, bare }: Props) {
  const lowerIsBetter = useLowerIsBetter();
  const latestScale = useScale(name);
  const [low, high] = scale ?? latestScale ?? [];
  const share = value == null || low == null || high == null ? null : (value - low) / (high - low);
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
