import type { Schemas } from "@/api/client";
import { count, plural, score, shortened, title } from "@/lib/format";
import { summaryOf, versionsOf } from "@/lib/scores";
import { Stat } from "@/ui/Stats";

/** The mean of a score's current version, which says what it rests on: the version, and which of the traces. */
export function Headline({ list, name }: { list: Schemas["ScoreList"] | undefined; name: string | undefined }) {
  const [version] = versionsOf(list, name);
  const summary = list && version && summaryOf(list, version);
  const label = name ? title(name) : "Quality";
  if (!summary) {
    return (
      <Stat label={label} note={list && "None scored"}>
        {score(null)}
      </Stat>
    );
  }

  const coverage = summary.of_sessions
    ? plural(summary.traces, "session")
    : `${count(summary.traces)} of ${plural(list.traces, "trace")}`;
  const isPartial = !summary.of_sessions && summary.traces < list.traces;
  const services = isPartial ? version.services.join(", ") : "";
  const [low, high] = version.scale;
  const note = (
    <>
      <div title={services}>
        {coverage}
        {services && `, in ${shortened(services, 60)}`}
      </div>
      <div>Version: {version.version}</div>
    </>
  );
  // A score that is only labels has no mean, so its commonest label stands for it.
  const commonest = summary.mean == null && summary.labels[0];
  return (
    <Stat label={low === 0 && high === 1 ? label : `${label}, ${low} to ${high}`} note={note} wide>
      {commonest ? commonest.label : score(summary.mean)}
      {commonest && <small> the commonest label</small>}
      {summary.margin != null && <small title="The 95% margin"> ± {score(summary.margin)}</small>}
    </Stat>
  );
}
