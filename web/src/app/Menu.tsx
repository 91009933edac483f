import { ActionIcon, Kbd, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { spotlight } from "@mantine/spotlight";
import { Link, useLocation } from "@tanstack/react-router";
import { LogOut, Moon, Search, Sun } from "lucide-react";
import { Fragment } from "react";
import { signOut } from "@/api/access";
import { useIdentity, useOpenAlerts } from "@/api/hooks";
import { isKeyless, keyInUse } from "@/api/identity";
import { scopeOf, useView } from "@/lib/view";
import { useHasMonitorEdits } from "@/pages/monitors/draft";
import { useUnsavedDrafts } from "@/pages/playground/drafts";
import { useUnsavedSections } from "@/pages/settings/drafts";
import { Tag } from "@/ui/Tag";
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
      <Account />
    </>
  );
}

function Account() {
  const identity = useIdentity().data;
  const isDark = useComputedColorScheme() === "dark";
  // To stop transitions Mantine would add a <style> element.
  const { toggleColorScheme } = useMantineColorScheme({ keepTransitions: true });

  return (
    <div className={styles.account}>
      <div>
        <div className="clip" title={identity?.name}>
          {isKeyless(identity) ? "This machine" : (keyInUse(identity)?.name ?? identity?.name)}
        </div>
        <div className="clip muted">
          {[identity?.project, identity?.tenant, identity?.role].filter(Boolean).join(" · ")}
        </div>
      </div>
      <ActionIcon aria-label={isDark ? "Light theme" : "Dark theme"} onClick={toggleColorScheme}>
        {isDark ? <Sun /> : <Moon />}
      </ActionIcon>
      {!isKeyless(identity) && (
        <ActionIcon aria-label="Sign out" onClick={signOut}>
          <LogOut />
        </ActionIcon>
      )}
    </div>
  );
}
