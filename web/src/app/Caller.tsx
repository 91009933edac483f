import { ActionIcon, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { LogOut, Moon, Sun } from "lucide-react";
import { problemOf } from "@/api/client";
import { useIdentity } from "@/api/hooks";
import { isKeyless, keyInUse } from "@/api/identity";
import { signOut } from "@/api/session";
import styles from "./Menu.module.css";
import { ProjectSwitcher } from "./ProjectSwitcher";

/** The foot of the menu: who is signed in, and to which project. */
export function Caller({ onLeave }: { onLeave?: () => void }) {
  const identity = useIdentity().data;
  const leaving = useMutation({ mutationFn: signOut });
  const isDark = useComputedColorScheme() === "dark";
  // To stop transitions Mantine would add a <style> element.
  const { toggleColorScheme } = useMantineColorScheme({ keepTransitions: true });
  if (!identity) return null;

  return (
    <>
      <div className={styles.account}>
        <div>
          <div className="clip" title={identity.name}>
            {identity.person ? (
              <Link to="/account" onClick={onLeave}>
                {identity.person.name}
              </Link>
            ) : isKeyless(identity) ? (
              "This machine"
            ) : (
              (keyInUse(identity)?.name ?? identity.name)
            )}
          </div>
          <ProjectSwitcher identity={identity} />
        </div>
        <ActionIcon aria-label={isDark ? "Light theme" : "Dark theme"} onClick={toggleColorScheme}>
          {isDark ? <Sun /> : <Moon />}
        </ActionIcon>
        {identity.has_session && (
          <ActionIcon aria-label="Sign out" onClick={() => leaving.mutate()}>
            <LogOut />
          </ActionIcon>
        )}
      </div>
      {leaving.error && (
        <div role="alert" className={styles.problem}>
          You are still signed in. {problemOf(leaving.error).error}
        </div>
      )}
    </>
  );
}
