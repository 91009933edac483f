import { Group } from "@mantine/core";
import { Info } from "lucide-react";
import { api, queryClient } from "@/api/client";
import { useIsAdmin } from "@/api/hooks";
import { moment, money, plural } from "@/lib/format";
import { Confirm } from "@/ui/Confirm";
import { Outcome } from "@/ui/Outcome";
import { Notice } from "@/ui/Tag";
import { WithCode } from "@/ui/WithCode";

const AUDIT_ENTRIES = 200;

/** When prices were changed, if nothing has been repriced since. Only the audit log tells, and so only an admin learns. */
function usePricesChanged(enabled: boolean) {
  const params = { query: { limit: AUDIT_ENTRIES } };
  const entries = api.useQuery("get", "/api/v1/audit", { params }, { enabled, staleTime: 0 }).data?.entries;
  const latest = entries?.find(({ action }) => action === "set_prices" || action === "reprice");
  return latest?.action === "set_prices" ? latest.time : undefined;
}

/** Says that new prices do not reach past calls by themselves, where that may be why a figure looks wrong. */
export function RepriceHint({ hasUnpriced }: { hasUnpriced: boolean }) {
  const isAdmin = useIsAdmin();
  const changed = usePricesChanged(isAdmin);
  const reprice = api.useMutation("post", "/api/v1/reprice", { onSuccess: () => queryClient.invalidateQueries() });
  if (!changed && !hasUnpriced && reprice.isIdle) return null;

  const cause = changed ? `Prices were changed on ${moment(changed)}.` : hasUnpriced && "Some calls have no price.";
  const done =
    reprice.data && `${plural(reprice.data.changed_traces, "trace")} changed, by ${money(reprice.data.change_usd)}`;
  return (
    <Notice tone={changed ? "warn" : "plain"} icon={<Info />}>
      <Group gap={8} justify="space-between" align="start">
        <div>
          {cause} Past calls keep their cost until {isAdmin ? "you reprice them, here or" : "an admin reprices them"}{" "}
          <WithCode text="with `tellwhy reprice`." />
          <Outcome of={reprice} done={done} />
        </div>
        {isAdmin && (
          <Confirm
            label="Reprice"
            warning="This bills every stored trace again, at the prices in use."
            loading={reprice.isPending}
            onConfirm={() => reprice.mutate({})}
          />
        )}
      </Group>
    </Notice>
  );
}
