import { useMemo } from "react";
import { navigate } from "wouter/use-browser-location";
import { paths } from "../text/paths";
import { makeSetting } from "../ui/setting";
import { useStore } from "../ui/store";

/** A tab of the editor, which the browser keeps. */
export interface Tab {
  id: string;
  title: string;
  text: string;
  /** The server's session, once something has run. */
  session?: string;
  /** What was run, newest first. */
  history: { text: string; time: string }[];
}

const stored = makeSetting("tabs");
export const currentTab = makeSetting("tab");
const firstTab: Tab = { id: "first", title: "Query 1", text: "", history: [] };
const keptRuns = 30;
/** Longer SQL is left out of the history, since local storage holds only a few megabytes. */
const longestKeptRun = 20_000;

function parse(text: string): Tab[] {
  const tabs = JSON.parse(text || "[]") as Tab[];
  return tabs.length > 0 ? tabs : [firstTab];
}

function readTabs(): Tab[] {
  return parse(stored.get());
}

export function useTabs(): Tab[] {
  const text = useStore(stored);
  return useMemo(() => parse(text), [text]);
}

export function changeTab(id: string, fields: Partial<Tab>): void {
  stored.set(JSON.stringify(readTabs().map((tab) => (tab.id === id ? { ...tab, ...fields } : tab))));
}

export function noteRun({ id, history }: Tab, text: string): void {
  if (text.length > longestKeptRun) return;
  const others = history.filter((run) => run.text !== text);
  changeTab(id, { history: [{ text, time: new Date().toISOString() }, ...others].slice(0, keptRuns) });
}

export function removeTab(id: string): void {
  stored.set(JSON.stringify(readTabs().filter((tab) => tab.id !== id)));
}

/** Opens a tab with this text, or selects one that has it already. No tab's text is ever replaced. */
export function addTab(title = "", text = ""): void {
  const tabs = readTabs();
  const numbers = tabs.map((tab) => Number(/^Query (\d+)$/.exec(tab.title)?.[1] ?? 0));
  const same = text ? tabs.find((tab) => tab.text === text) : undefined;
  const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const tab = same ?? { id, title: title || `Query ${Math.max(...numbers) + 1}`, text, history: [] };
  const kept = text ? tabs.filter((other) => other.text || other.history.length > 0) : tabs;
  if (!same) stored.set(JSON.stringify([...kept, tab]));
  currentTab.set(tab.id);
}

export function openInEditor(title: string, text: string): void {
  addTab(title, text);
  navigate(paths.editor());
}
