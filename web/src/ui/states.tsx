import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { describeError, isUnreachable } from "../api/client";
import type { ErrorDetail } from "../api/types";
import type { Tone } from "../text/statuses";
import { BriefText, EngineText } from "./EngineText";
import { Hint } from "./Hint";

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Loading() {
  return (
    <div className="empty loading" aria-busy="true">
      <LoaderCircle className="spin" role="img" aria-label="Loading" />
    </div>
  );
}

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }) {
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "note"}>
      <CircleAlert />
      <div>{children}</div>
    </div>
  );
}

/** Lists warnings, and renders nothing if there are none. */
export function WarningNotice({ warnings }: { warnings: string[] }) {
  return (
    warnings.length > 0 && (
      <Notice tone="warn">
        {warnings.map((warning, index) => (
          <BriefText key={index} text={warning} />
        ))}
      </Notice>
    )
  );
}

export function ErrorNotice({
  error,
  title,
  isBrief = false,
  children,
}: {
  error: ErrorDetail;
  isBrief?: boolean;
  title?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <Notice tone="bad">
      {(title ?? error.code) && (
        <div className="row wrap">
          {title}
          <code>{error.code}</code>
        </div>
      )}
      {isBrief ? (
        <BriefText text={error.message} />
      ) : (
        <p className="message">
          <EngineText text={error.message} />
        </p>
      )}
      {error.hint && <Hint hint={error.hint} />}
      {children}
    </Notice>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null };
  children: (data: Data) => ReactNode;
}

/** Renders a query's data, error or spinner. Old data stays while the server is unreachable. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>) {
  if (query.data !== undefined && (!query.error || isUnreachable(query.error))) return children(query.data);
  return query.error ? (
    <div className="failure">
      <ErrorNotice error={describeError(query.error)} />
    </div>
  ) : (
    <Loading />
  );
}
