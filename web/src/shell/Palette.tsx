import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { lineageQuery } from "../api/queries";
import { rankMatches } from "../text/names";
import { paths } from "../text/paths";
import { KindIcon } from "../ui/badges";
import { Dialog } from "../ui/dialogs";
import { Finder, type Match } from "../ui/Finder";
import { sections } from "./sections";

export function Palette({ onClose }: { onClose: () => void }) {
  const [search, setSearch] = useState("");
  const nodes = useQuery(lineageQuery).data ?? [];
  const open = (path: string) => () => {
    onClose();
    navigate(path);
  };
  const places: Match[] = [
    ...sections.map(({ title, to, icon: Icon, key }) => ({
      text: title,
      icon: <Icon className="muted" />,
      aside: <kbd>G {key.toUpperCase()}</kbd>,
      choose: open(to),
    })),
    ...nodes.map(({ name, kind }) => ({
      text: name,
      icon: <KindIcon kind={kind} />,
      aside: <small className="muted">{kind}</small>,
      choose: open(paths.view(name)),
    })),
  ];
  return (
    <Dialog title="Go to" className="palette" onClose={onClose}>
      <Finder
        label="A page, view or table"
        search={search}
        onSearch={setSearch}
        matches={rankMatches(places, ({ text }) => text, search)}
      />
    </Dialog>
  );
}
