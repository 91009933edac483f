import { Kbd } from "@mantine/core";
import { spotlight } from "@mantine/spotlight";
import { Link, useLocation } from "@tanstack/react-router";
import { Search } from "lucide-react";
import { Fragment } from "react";
import { useOpenAlerts } from "@/api/hooks";
import { scopeOf, useView } from "@/lib/view";
import { useHasMonitorEdits } from "@/pages/monitors/draft";
import { useUnsavedDrafts } from "@/pages/playground/drafts";
import { useUnsavedSections } from "@/pages/settings/drafts";
import { Tag } from "@/ui/Tag";
import { Caller } from "./Caller";
import styles from "./Menu.module.css";
import { PLACES, usePlaces } from "./places";

export function Menu({ onLeave }: { onLeave?: () => void }) {
  const [view] = useView();
  const isScoped = useLocation({
    select: ({ pathname }) => PLACES.some(({ to, scoped }) => scoped && to === pathname),
  });
  const places = usePlaces();
  const alerts = useOpenAlerts();
  const hasDrafts = useUnsavedSections().size > 0;
  const hasEditedPrompts = useUnsavedDrafts().length > 0;
  const hasMonitorEdits = useHasMonitorEdits();

  return (
    <>
      <nav aria-label="Pages" className={styles.menu} onClick={onLeave}>
        <button type="button" className={styles.find} onClick={spotlight.open}>
          <Search /> Find <Kbd size="xs">Ctrl K</Kbd>
        </button>
        {places.map(({ group, to, label, icon: Icon, scoped }, index) => (
          <Fragment key={to}>
            {group !== places[index - 1]?.group && <div className={styles.group}>{group}</div>}
            <Link
              to={to}
              search={scoped && isScoped ? scopeOf(view) : {}}
              activeOptions={{ includeSearch: false }}
              className={styles.place}
            >
              <Icon /> {label}
              {to === "/alerts" && alerts.open.length > 0 && (
                <Tag tone="bad">
                  {alerts.open.length}
                  {alerts.more && "+"}
                </Tag>
              )}
              {to === "/playground" && hasEditedPrompts && <Tag tone="warn">Unsaved</Tag>}
              {to === "/monitors" && hasMonitorEdits && <Tag tone="warn">Unsaved</Tag>}
              {to === "/settings" && hasDrafts && <Tag tone="warn">Unsaved</Tag>}
            </Link>
          </Fragment>
        ))}
      </nav>
      <Caller onLeave={onLeave} />
    </>
  );
}
