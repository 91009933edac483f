import { ActionIcon, Burger, Drawer, Group } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { spotlight } from "@mantine/spotlight";
import { Outlet, useLocation } from "@tanstack/react-router";
import { Search } from "lucide-react";
import type { MouseEvent } from "react";
import { onAccessChange } from "@/api/access";
import { problemOf } from "@/api/client";
import { useIdentity } from "@/api/hooks";
import { useRefreshAfterRepair } from "@/api/missingData";
import { createStore } from "@/lib/store";
import { NewSecrets } from "@/pages/settings/NewSecrets";
import { Loaded } from "@/ui/Loaded";
import { MissingData } from "@/ui/MissingData";
import { Brand } from "./Brand";
import { Finder } from "./Finder";
import { LostProject } from "./LostProject";
import { Menu } from "./Menu";
import { SaveViewButton } from "./SaveView";
import styles from "./Shell.module.css";
import { NoAccess } from "./signIn/NoAccess";
import { SignIn } from "./signIn/SignIn";
import { useIdentityChecks } from "./useIdentityChecks";
import { useUnsavedWork } from "./useUnsavedWork";

const accessChanges = createStore(0);
onAccessChange(() => accessChanges.set(accessChanges.get() + 1));

/** When access changes the app starts afresh, so that no component keeps what the last caller could read. */
export function Shell() {
  const key = accessChanges.useValue();
  // An invitation is for someone who cannot sign in yet.
  const isJoining = useLocation({ select: ({ pathname }) => pathname === "/join" });
  return isJoining ? <Outlet key={key} /> : <Frame key={key} />;
}

function Frame() {
  const identity = useIdentity();
  const [isMenuOpen, menu] = useDisclosure();
  const pathname = useLocation({ select: (location) => location.pathname });
  useRefreshAfterRepair();
  useUnsavedWork(identity.data);
  useIdentityChecks();
  const problem = identity.error && problemOf(identity.error);
  if (problem?.code === "unauthenticated") return <SignIn />;
  if (problem?.code === "forbidden") return <NoAccess reason={problem.error} />;

  return (
    // A later check that fails leaves the app standing, and each page says what did not load.
    <Loaded query={identity.data ? { ...identity, error: null } : identity}>
      {() => (
        <div className={styles.shell}>
          <a href="#main" className={styles.skip} onClick={skipToPage}>
            Skip to the page
          </a>
          <aside className={styles.side}>
            <Group justify="space-between" gap={0}>
              <Brand />
              <SaveViewButton />
            </Group>
            <Menu />
          </aside>
          <header className={styles.top}>
            <Burger size="sm" opened={isMenuOpen} onClick={menu.open} aria-label="Menu" />
            <Brand />
            <Group ml="auto" gap={8}>
              <SaveViewButton />
              <ActionIcon aria-label="Find" onClick={spotlight.open}>
                <Search />
              </ActionIcon>
            </Group>
          </header>
          <Drawer opened={isMenuOpen} onClose={menu.close} size={320} title={<Brand />} closeButtonProps={CLOSE}>
            <Menu onLeave={menu.close} />
          </Drawer>
          <div className={styles.content}>
            <MissingData />
            <LostProject />
            <NewSecrets mx={24} mt="sm" />
            {/* The key starts each page at its top. */}
            <main id="main" key={pathname} tabIndex={-1} className={styles.main}>
              <Outlet />
            </main>
          </div>
          <Finder />
        </div>
      )}
    </Loaded>
  );
}

/** The browser would take `#main` to be under the <base> tag's address, and so leave the page. */
function skipToPage(event: MouseEvent) {
  event.preventDefault();
  document.getElementById("main")?.focus();
}

const CLOSE = { "aria-label": "Close" };
