import { api, readAt } from "@/api/client";
import { useView } from "@/lib/view";
import { ScoreSection } from "@/pages/trace/ScoreSection";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "@/ui/Panel";

/** The scores that are about the session as a whole. Each turn shows its own. */
export function SessionScores({ id, values = {} }: { id: string; values?: Record<string, number> }) {
  const [{ trace: openTrace }] = useView();
  return (
    <Panel>
      <Loaded query={api.useQuery("get", "/api/v1/sessions/{id}/scores", readAt({ id }))}>
        {({ scores }) => (
          <ScoreSection
            title="Scores of the session"
            scored={{ kind: "session", id, scores, values, spans: [] }}
            hasHotkey={!openTrace}
          />
        )}
      </Loaded>
    </Panel>
  );
}
