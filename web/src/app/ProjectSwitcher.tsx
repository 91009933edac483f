import { Menu } from "@mantine/core";
import { Check, ChevronsUpDown } from "lucide-react";
import type { Schemas } from "@/api/client";
import { openProject } from "@/api/project";
import styles from "./Menu.module.css";

const joined = (...words: (string | null | undefined)[]) => words.filter(Boolean).join(" · ");

/** The project and the role in it. It is a button only for a person who has several. */
export function ProjectSwitcher({ identity }: { identity: Schemas["Identity"] }) {
  const place = joined(identity.project, identity.tenant, identity.role);
  if (identity.projects.length < 2) return <div className="clip muted">{place}</div>;

  return (
    <Menu position="top-start" shadow="md" width={240}>
      <Menu.Target>
        <button type="button" className={styles.project} aria-label={`Project: ${place}`} title={place}>
          <span className="clip">{place}</span>
          <ChevronsUpDown />
        </button>
      </Menu.Target>
      <Menu.Dropdown mah="60dvh" style={{ overflowY: "auto" }}>
        {identity.projects.map(({ project, role, tenant }) => {
          const isShown = project === identity.project;
          return (
            <Menu.Item
              key={project}
              aria-current={isShown}
              rightSection={isShown && <Check />}
              onClick={() => isShown || openProject(project)}
            >
              {project} <span className="muted">· {joined(tenant, role)}</span>
            </Menu.Item>
          );
        })}
      </Menu.Dropdown>
    </Menu>
  );
}
