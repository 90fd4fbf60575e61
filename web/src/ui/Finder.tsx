import { Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { formatCount } from "../text/numbers";
import { Input } from "./controls";

export interface Match {
  text: string;
  icon: ReactNode;
  aside?: ReactNode;
  choose: () => void;
}

interface FinderProps {
  label: string;
  search: string;
  onSearch: (search: string) => void;
  /** The results to list. If undefined, no list is shown. */
  matches: Match[] | undefined;
}

const shownMatches = 50;

function reveal(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: "nearest" });
}

/** A search box over a list that the arrow keys walk. */
export function Finder({ label, search, onSearch, matches }: FinderProps) {
  const id = useId();
  const [position, setPosition] = useState(0);
  const shown = matches?.slice(0, shownMatches) ?? [];
  const active = Math.max(Math.min(position, shown.length - 1), 0);
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter") shown[active]?.choose();
    else if (event.key === "ArrowDown") setPosition(active + 1);
    else if (event.key === "ArrowUp") setPosition(active - 1);
    else return;
    event.preventDefault();
  };
  return (
    <div className="finder">
      <Search />
      <Input
        type="search"
        role="combobox"
        aria-label={label}
        placeholder={label}
        aria-controls={id}
        aria-expanded={matches !== undefined}
        aria-activedescendant={shown.length ? `${id}-${active}` : undefined}
        value={search}
        onKeyDown={onKeyDown}
        onChange={(text) => {
          setPosition(0);
          onSearch(text);
        }}
      />
      {matches && (
        <div className="matches" role="listbox" id={id} aria-label="Matches">
          {shown.map(({ text, icon, aside, choose }, index) => (
            <div
              key={text}
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === active}
              ref={index === active ? reveal : undefined}
              onClick={() => {
                setPosition(index);
                choose();
              }}
            >
              {icon}
              <span className="clipped" title={text}>
                {text}
              </span>
              {aside}
            </div>
          ))}
          {matches.length === 0 && <p>Nothing matches.</p>}
          {matches.length > shown.length && (
            <p>{formatCount(matches.length - shown.length)} more; type to narrow them.</p>
          )}
        </div>
      )}
    </div>
  );
}
