import { Compass } from "lucide-react";
import { lazy, Suspense, useEffect, useState } from "react";
import { Link, Route, Switch } from "wouter";
import { useLiveUpdates } from "../api/live";
import { useDroppedFiles } from "../files/dropped";
import { LineagePage } from "../lineage/LineagePage";
import { RunPage } from "../runs/RunPage";
import { RunsPage } from "../runs/RunsPage";
import { SchedulesPage } from "../schedules/SchedulesPage";
import { paths, useSegment } from "../text/paths";
import { Empty, Loading, Notice } from "../ui/states";
import { dismissToast, Toasts } from "../ui/toasts";
import { CrashGuard } from "./CrashGuard";
import { Palette } from "./Palette";
import { useShortcuts } from "./shortcuts";
import { Sidebar } from "./Sidebar";

// These bring the charts and the editor, which are over half of the code.
const ViewPage = lazy(async () => ({ default: (await import("../view/ViewPage")).ViewPage }));
const QualityPage = lazy(async () => ({ default: (await import("../quality/QualityPage")).QualityPage }));
const EditorPage = lazy(async () => ({ default: (await import("../editor/EditorPage")).EditorPage }));
const LoadPage = lazy(async () => ({ default: (await import("../files/LoadPage")).LoadPage }));
const ViewEditor = lazy(async () => ({ default: (await import("../authoring/ViewEditor")).ViewEditor }));

function Pages() {
  return (
    <Switch>
      <Route path="/" component={LineagePage} />
      <Route path="/views/:name/:tab?" component={ViewPage} />
      <Route path="/runs" component={RunsPage} />
      <Route path="/runs/:id" component={RunPage} />
      <Route path="/quality" component={QualityPage} />
      <Route path="/schedules/:name?" component={SchedulesPage} />
      <Route path="/editor" component={EditorPage} />
      <Route path="/load" component={LoadPage} />
      <Route path="/edit/:name?" component={ViewEditor} />
      <Route>
        <Empty icon={Compass} title="There is no such page">
          <Link to={paths.lineage()}>Go to the lineage</Link>
        </Empty>
      </Route>
    </Switch>
  );
}

export function Shell({ lakeName }: { lakeName: string }) {
  const [isPaletteOpen, setPaletteOpen] = useState(false);
  const { activeRuns, error } = useLiveUpdates();
  // Another page, view or run starts afresh, and from the top.
  const place = `${useSegment(0)}/${useSegment(1)}`;
  useEffect(dismissToast, [place]);
  useShortcuts(setPaletteOpen);
  useDroppedFiles();
  return (
    <div className="shell">
      <Sidebar lakeName={lakeName} activeRuns={activeRuns} onSearch={() => setPaletteOpen(true)} />
      <main key={place}>
        {error && (
          <Notice tone="warn">{error.message} This page may be out of date, and will catch up by itself.</Notice>
        )}
        <CrashGuard>
          <Suspense fallback={<Loading />}>
            <Pages />
          </Suspense>
        </CrashGuard>
      </main>
      {isPaletteOpen && <Palette onClose={() => setPaletteOpen(false)} />}
      <Toasts />
    </div>
  );
}
