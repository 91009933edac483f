// The project that a person is looking at. Each tab has its own, so that a switch in one moves no other's writes.

import { PREFIX } from "./address";

export const PROJECT_HEADER = "x-tellwhy-project";

const STORED = "tellwhy-project";

let shown: string | undefined;

/** What every request names. A key has a project of its own, and names none. */
export const shownProject = () => shown;

export function showProject(project: string | undefined) {
  shown = project;
  if (project) sessionStorage.setItem(STORED, project);
}

/** This tab's project, which a reload keeps. A new tab takes the one that was last chosen in any. */
export const wantedProject = () => shown ?? sessionStorage.getItem(STORED) ?? localStorage.getItem(STORED);

/** Loads the app anew, so that no answer, draft or running task of one project reaches the next. */
export function openProject(project: string) {
  localStorage.setItem(STORED, project);
  sessionStorage.setItem(STORED, project);
  location.assign(`${PREFIX}/`);
}
