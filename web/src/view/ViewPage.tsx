import { useQuery } from "@tanstack/react-query";
import { CalendarPlus, SquareCode, Trash2, Workflow } from "lucide-react";
import { type ComponentType, useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useDropView } from "../api/actions";
import { useCanWrite, useLiveSteps } from "../api/live";
import { viewQuery } from "../api/queries";
import type { View } from "../api/types";
import { openInEditor } from "../editor/tabs";
import { RefreshNode } from "../lineage/RefreshMenu";
import { quoteName } from "../text/names";
import { countOf } from "../text/numbers";
import { paths, useSegment } from "../text/paths";
import { isQueryable, isRefreshable, stateOf } from "../text/statuses";
import { StateBadge } from "../ui/badges";
import { WriteButton } from "../ui/controls";
import { FormDialog } from "../ui/dialogs";
import { PageHeader } from "../ui/layout";
import { Loaded } from "../ui/states";
import { ColumnsTab } from "./ColumnsTab";
import { DefinitionTab } from "./definition";
import { HistoryTab } from "./HistoryTab";
import { OverviewTab } from "./OverviewTab";
import { QualityTab } from "./QualityTab";
import { PreviewTab, RejectsTab } from "./rows";

const isMaterialized = (view: View) => view.kind === "materialized view" && view.lake === null;
const hasColumns = (view: View) => view.columns.length > 0;
const hasRows = (view: View) => hasColumns(view) && isQueryable(view);

const tabs: { path: string; title: string; content: ComponentType<{ view: View }>; suits: (view: View) => boolean }[] =
  [
    { path: "", title: "Overview", content: OverviewTab, suits: () => true },
    {
      path: "definition",
      title: "Definition",
      content: DefinitionTab,
      suits: (view) => Boolean(view.sql ?? view.command),
    },
    { path: "columns", title: "Columns", content: ColumnsTab, suits: hasColumns },
    { path: "quality", title: "Rules", content: QualityTab, suits: isMaterialized },
    { path: "preview", title: "Preview", content: PreviewTab, suits: hasRows },
    { path: "history", title: "History", content: HistoryTab, suits: isRefreshable },
    { path: "rejects", title: "Rejected rows", content: RejectsTab, suits: isMaterialized },
  ];

function DropButton({ view }: { view: View }) {
  const [isAsking, setAsking] = useState(false);
  const drop = useDropView();
  const submit = () =>
    drop.mutate(view.name, { onSuccess: () => navigate(paths.lineage()), onError: () => setAsking(false) });
  return (
    <>
      <WriteButton aria-label="Drop" title="Drop this view" onClick={() => setAsking(true)}>
        <Trash2 />
      </WriteButton>
      {isAsking && (
        <FormDialog
          title={`Drop ${view.name}?`}
          action="Drop view"
          isDangerous
          isPending={drop.isPending}
          onSubmit={submit}
          onClose={() => setAsking(false)}
        >
          <p>
            UNDROP can bring it back for a week, unless its retention is shorter.
            {view.dependants.length > 0 && ` It is read by ${countOf(view.dependants.length, "other view")}.`}
          </p>
        </FormDialog>
      )}
    </>
  );
}

function ViewHeader({ view }: { view: View }) {
  const state = stateOf(view, useLiveSteps()[view.name]);
  const canSchedule = useCanWrite() && isRefreshable(view);
  const name = quoteName(view.name);
  return (
    <PageHeader
      title={view.name}
      badges={state && <StateBadge state={state} />}
      summary={view.comment || <span className="sentence">{view.kind}</span>}
    >
      <Link className="button" to={paths.lineage(view.name)}>
        <Workflow />
        Lineage
      </Link>
      {hasRows(view) && (
        <button onClick={() => openInEditor(view.name, `SELECT *\nFROM ${name}\nLIMIT 100`)}>
          <SquareCode />
          Query
        </button>
      )}
      {canSchedule && (
        <Link className="button" to={paths.newSchedule(`+${name}`)}>
          <CalendarPlus />
          Schedule
        </Link>
      )}
      {isMaterialized(view) && <DropButton view={view} />}
      {(isRefreshable(view) || view.dependants.length > 0) && <RefreshNode node={view} />}
    </PageHeader>
  );
}

function ViewDetail({ view }: { view: View }) {
  const path = useSegment(2);
  const shown = tabs.filter((tab) => tab.suits(view));
  const current = shown.find((tab) => tab.path === path) ?? shown[0];
  return (
    <div className="page">
      <ViewHeader view={view} />
      <nav className="tabs" aria-label="Tabs">
        {shown.map((tab) => (
          <Link key={tab.path} to={paths.view(view.name, tab.path)} aria-current={tab === current ? "page" : undefined}>
            {tab.title}
          </Link>
        ))}
      </nav>
      {current && <current.content view={view} />}
    </div>
  );
}

export function ViewPage() {
  const view = useQuery(viewQuery(useSegment(1)));
  return <Loaded query={view}>{(data) => <ViewDetail view={data} />}</Loaded>;
}
