import { Lock, LogOut, Search } from "lucide-react";
import { Link } from "wouter";
import { useCanWrite } from "../api/live";
import { paths, useSegment } from "../text/paths";
import { Segments } from "../ui/controls";
import { useStore } from "../ui/store";
import { sections } from "./sections";
import { signOut } from "./signOut";
import { theme } from "./theme";

const themes = [
  ["", "Auto"],
  ["light", "Light"],
  ["dark", "Dark"],
] as const;

export function Sidebar({
  lakeName,
  activeRuns,
  onSearch,
}: {
  lakeName: string;
  activeRuns: number;
  onSearch: () => void;
}) {
  const segment = useSegment(0);
  const canWrite = useCanWrite();
  const currentTheme = useStore(theme);
  return (
    <aside className="sidebar" aria-label="Console">
      <div className="brand">
        <img src="/icon.svg" alt="" width={30} height={30} />
        <div>
          <strong>LakeViews</strong>
          <small className="muted clipped" title={lakeName}>
            {lakeName}
          </small>
        </div>
      </div>
      <button className="go-to" onClick={onSearch}>
        <Search />
        Go to<kbd>Ctrl K</kbd>
      </button>
      <nav aria-label="Sections">
        {sections.map(({ title, to, icon: Icon, segments }) => (
          <Link key={to} to={to} aria-current={segments.includes(segment) ? "page" : undefined}>
            <Icon />
            {title}
            {to === paths.runs() && activeRuns > 0 && <span className="badge busy">{activeRuns} active</span>}
          </Link>
        ))}
      </nav>
      <footer>
        {!canWrite && (
          <span className="badge quiet">
            <Lock />
            Read-only token
          </span>
        )}
        <Segments label="Theme" value={currentTheme} options={themes} onChange={theme.set} />
        <button className="plain" onClick={signOut}>
          <LogOut />
          Sign out
        </button>
      </footer>
    </aside>
  );
}
