import type { EditorView } from "@codemirror/view";
import { useMutation } from "@tanstack/react-query";
import { History, Layers, LoaderCircle, Play, Plus, Square, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { answer, api, describeError } from "../api/client";
import type { Settings } from "../api/types";
import { startNewView } from "../authoring/draft";
import { useParameter } from "../text/paths";
import { WriteButton } from "../ui/controls";
import { Dialog } from "../ui/dialogs";
import { PageHeader } from "../ui/layout";
import { useStore } from "../ui/store";
import { ErrorNotice } from "../ui/states";
import { Time } from "../ui/Time";
import { clearMarks, markError, takeExcerpt } from "./marks";
import { Results } from "./Results";
import { closeTab, startRun, useRuns } from "./runs";
import { addTab, changeTab, currentTab, type Tab, useTabs } from "./tabs";
import { Workbench } from "./Workbench";

/** Reads the settings that USE and SET have left in a session, which a view made from its query must keep. */
async function readSettings(session: string | undefined): Promise<Settings | undefined> {
  if (!session) return undefined;
  const sql = "SELECT current_schema(), current_timezone(); SET spark.sql.ansi.enabled";
  const { results } = await answer(api.POST("/api/v1/sql", { body: { sql, session } }));
  const [schema, zone] = results[0]?.rows[0] ?? [];
  return { default_schema: String(schema), time_zone: String(zone), ansi: results[1]?.rows[0]?.[1] === "true" };
}

function TabStrip({ tabs, current }: { tabs: Tab[]; current: Tab }) {
  const runs = useRuns();
  return (
    <nav className="editor-tabs" aria-label="Queries">
      {tabs.map((tab) => (
        <div key={tab.id} className={tab === current ? "current" : undefined}>
          <button className="plain" aria-current={tab === current} onClick={() => currentTab.set(tab.id)}>
            {runs[tab.id]?.stop && <LoaderCircle className="spin" />}
            {tab.title}
          </button>
          <button className="plain" aria-label={`Close ${tab.title}`} onClick={() => closeTab(tab)}>
            <X />
          </button>
        </div>
      ))}
      <button className="plain" aria-label="New tab" onClick={() => addTab()}>
        <Plus />
      </button>
    </nav>
  );
}

function HistoryButton({ tab }: { tab: Tab }) {
  const [isOpen, setOpen] = useState(false);
  const restore = (text: string) => {
    changeTab(tab.id, { text });
    setOpen(false);
  };
  return (
    <>
      <button disabled={tab.history.length === 0} onClick={() => setOpen(true)}>
        <History />
        History
      </button>
      {isOpen && (
        <Dialog title={`What ${tab.title} has run`} className="broad" onClose={() => setOpen(false)}>
          <p className="muted">Choose one to put it in the editor. Ctrl-Z takes that back.</p>
          {tab.history.map(({ text, time }) => (
            <button key={time} className="plain past-run" onClick={() => restore(text)}>
              <code className="clipped">{text}</code>
              <Time value={time} />
            </button>
          ))}
        </Dialog>
      )}
    </>
  );
}

function TabPage({ tabs, tab }: { tabs: Tab[]; tab: Tab }) {
  const editorRef = useRef<EditorView>(null);
  const run = useRuns()[tab.id];
  const isBlank = tab.text.trim() === "";
  const createView = useMutation({
    mutationFn: () => readSettings(tab.session),
    onSuccess: (settings) => startNewView(tab.text.trim().replace(/;$/, ""), settings),
  });
  useEffect(() => {
    const editor = editorRef.current;
    if (!editor) return;
    clearMarks(editor);
    if (run?.error) markError(editor, run.excerpt, describeError(run.error));
  }, [run]);
  const start = () => {
    if (editorRef.current && !run?.stop && !isBlank) void startRun(tab, takeExcerpt(editorRef.current));
  };
  return (
    <div className="page">
      <PageHeader title="Editor" summary="Run Spark SQL on the lake. Each tab keeps its USE, SET and temporary views">
        <HistoryButton tab={tab} />
        <WriteButton disabled={isBlank || run?.stop !== undefined} onClick={() => createView.mutate()}>
          <Layers />
          Create view
        </WriteButton>
        {run?.stop && (
          <button onClick={run.stop}>
            <Square />
            Stop
          </button>
        )}
        <button
          className="primary"
          disabled={run?.stop !== undefined || isBlank}
          onClick={(event) => event.detail < 2 && start()}
        >
          <Play />
          Run
        </button>
      </PageHeader>
      <TabStrip tabs={tabs} current={tab} />
      <Workbench editorRef={editorRef} text={tab.text} onChange={(text) => changeTab(tab.id, { text })} onRun={start} />
      {createView.error && <ErrorNotice error={describeError(createView.error)} />}
      <section className="stack" aria-label="Results">
        <Results key={run?.started} run={run} session={tab.session} />
      </section>
    </div>
  );
}

export function EditorPage() {
  const tabs = useTabs();
  const id = useStore(currentTab);
  // SQL from a link gets a tab of its own, and is never run unasked.
  const [linkedText, setLinkedText] = useParameter("sql");
  useEffect(() => {
    if (!linkedText) return;
    addTab("", linkedText);
    setLinkedText("");
  }, [linkedText, setLinkedText]);
  const tab = tabs.find((other) => other.id === id) ?? tabs.at(-1);
  return tab && <TabPage key={tab.id} tabs={tabs} tab={tab} />;
}
