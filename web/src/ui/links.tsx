import { createContext, type ReactNode, use } from "react";
import { Link as RouterLink } from "wouter";
import { formatCount } from "../text/numbers";
import { paths } from "../text/paths";

/** False in a saved report, which has no other pages to lead to. */
export const HasPages = createContext(true);

function Link({ to, ...props }: { to: string; className: string; children: ReactNode }) {
  return use(HasPages) ? <RouterLink to={to} {...props} /> : <span {...props} />;
}

export function ViewLink({ name, tab }: { name: string; tab?: string }) {
  return (
    <Link className="name" to={paths.view(name, tab)}>
      {name}
    </Link>
  );
}

export function shortId(id: string): string {
  return id.slice(0, 8);
}

export function RunLink({ id }: { id: string }) {
  return (
    <Link className="code" to={paths.run(id)}>
      {shortId(id)}
    </Link>
  );
}

/** Leads to the rows that a rule has counted. */
export function CountLink({ view, rule, count }: { view: string; rule: string; count: number }) {
  return (
    <Link className="" to={paths.rejects(view, rule)}>
      {formatCount(count)}
    </Link>
  );
}

/** Each broken rule with its count, leading to the rows that broke it. */
export function ViolationLinks({ view, violations }: { view: string; violations: Record<string, number> }) {
  return (
    <div className="row wrap">
      {Object.entries(violations).map(([rule, count]) => (
        <Link key={rule} className="tag" to={paths.rejects(view, rule)}>
          {rule}: {formatCount(count)}
        </Link>
      ))}
    </div>
  );
}
