import { Activity, CalendarClock, FileUp, Layers, ShieldCheck, SquareCode, Workflow } from "lucide-react";
import { paths } from "../text/paths";

/** `key` follows G as a shortcut. `segments` are the first parts of the paths that belong to the section. */
export const sections = [
  { title: "Lineage", to: paths.lineage(), icon: Workflow, key: "l", segments: ["", "views"] },
  { title: "Runs", to: paths.runs(), icon: Activity, key: "r", segments: ["runs"] },
  { title: "Quality", to: paths.quality(), icon: ShieldCheck, key: "q", segments: ["quality"] },
  { title: "Schedules", to: paths.schedules(), icon: CalendarClock, key: "s", segments: ["schedules"] },
  { title: "Editor", to: paths.editor(), icon: SquareCode, key: "e", segments: ["editor"] },
  { title: "Load files", to: paths.load(), icon: FileUp, key: "f", segments: ["load"] },
  { title: "New view", to: paths.newView(), icon: Layers, key: "v", segments: ["edit"] },
];
