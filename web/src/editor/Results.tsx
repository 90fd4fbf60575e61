import { SquareCode } from "lucide-react";
import { ApiError, describeError } from "../api/client";
import { formatDuration } from "../text/times";
import { RowsExplorer } from "../ui/RowsExplorer";
import { Empty, ErrorNotice, Loading, Notice } from "../ui/states";
import type { EditorRun } from "./runs";

export function Results({ run, session }: { run: EditorRun | undefined; session: string | undefined }) {
  const { data, error, stop } = run ?? {};
  if (stop) return <Loading />;
  if (error?.name === "AbortError") return <Notice tone="quiet">Stopped. Statements that had ended stay done.</Notice>;
  if (!data && !error) {
    return (
      <Empty icon={SquareCode} title="Results appear here">
        <p>
          <kbd>Ctrl Enter</kbd> runs the selection, or everything. <kbd>Ctrl Space</kbd> completes names.
        </p>
      </Empty>
    );
  }
  // The statements before an error have run, and what they gave is shown too.
  const { results = [], queries = [], messages = [] } = (error instanceof ApiError ? error.failure : data) ?? {};
  return (
    <>
      {error && <ErrorNotice error={describeError(error)} />}
      {data && <p className="muted">Finished in {formatDuration(data.duration_ms)}</p>}
      {messages.map(({ level, text }, index) => (
        <Notice key={index} tone={level === "warning" ? "warn" : "quiet"}>
          <p className="message">{text}</p>
        </Notice>
      ))}
      {results.map((result, index) => (
        <RowsExplorer key={index} sql={queries[index] ?? null} session={session} given={result} fileName="result" />
      ))}
    </>
  );
}
