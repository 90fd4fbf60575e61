import type { ReactNode } from "react";
import type { Tone } from "../text/statuses";

interface PageHeaderProps {
  title: string;
  badges?: ReactNode;
  summary?: ReactNode;
  children?: ReactNode;
}

export function PageHeader({ title, badges, summary, children }: PageHeaderProps) {
  return (
    <header className="page-header">
      <title>{`${title} · LakeViews`}</title>
      <div>
        <div className="row wrap">
          <h1>{title}</h1>
          {badges}
        </div>
        {summary && <p className="muted">{summary}</p>}
      </div>
      <div className="row wrap">{children}</div>
    </header>
  );
}

export function Card({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <section className="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <div className="row wrap muted">{aside}</div>
      </header>
      {children}
    </section>
  );
}

export function Figure({
  label,
  note,
  tone,
  children,
}: {
  label: string;
  note?: string;
  tone?: Tone;
  children: ReactNode;
}) {
  return (
    <div className="figure" role="group" aria-label={label}>
      <span className="muted">{label}</span>
      <strong className={tone && `toned ${tone}`}>{children}</strong>
      {note && <small className="muted">{note}</small>}
    </div>
  );
}

/** A term and its value, in a <dl className="facts">. */
export function Fact({ label, children }: { label: string; children: ReactNode }) {
  return (
    <>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </>
  );
}
