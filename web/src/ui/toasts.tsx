import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { runQuery } from "../api/queries";
import { formatCount } from "../text/numbers";
import { paths } from "../text/paths";
import { stateTones, type Tone } from "../text/statuses";
import { EngineText } from "./EngineText";
import { makeStore, useStore } from "./store";

/** A change that was refused, or a run to follow to its end. */
type Toast = { error: string } | { runId: string };

const current = makeStore<Toast | undefined>(undefined);

/** Shows a toast in place of the current one. It stays until it is dismissed or the page is left. */
export function showToast(toast: Toast): void {
  current.set(toast);
}

export function dismissToast(): void {
  current.set(undefined);
}

function Frame({ tone, children }: { tone: Tone; children: ReactNode }) {
  return (
    <div className={`toast ${tone}`}>
      {children}
      <button className="plain" aria-label="Dismiss" onClick={dismissToast}>
        <X />
      </button>
    </div>
  );
}

function RunToast({ id }: { id: string }) {
  const { status = "Queued", views = [] } = useQuery(runQuery(id)).data ?? {};
  const done = views.filter((step) => step.status !== "Waiting" && step.status !== "Running").length;
  return (
    <Frame tone={stateTones[status]}>
      <span>
        {status === "Running"
          ? `Refreshing: ${formatCount(done)} of ${formatCount(views.length)} done.`
          : `Refresh ${status.toLowerCase()}.`}
      </span>
      <Link to={paths.run(id)}>Open run</Link>
    </Frame>
  );
}

export function Toasts() {
  const toast = useStore(current);
  return (
    <div role="status">
      {toast &&
        ("runId" in toast ? (
          <RunToast id={toast.runId} />
        ) : (
          <Frame tone="bad">
            <p className="message">
              <EngineText text={toast.error} />
            </p>
          </Frame>
        ))}
    </div>
  );
}
