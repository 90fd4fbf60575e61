import { useSearchParams } from "wouter";
import { usePathname } from "wouter/use-browser-location";

// Every address of the console is made and read here, so that names are encoded in one place.

function address(segments: string[], parameters: Record<string, string> = {}): string {
  const search = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return `/${segments.filter(Boolean).map(encodeURIComponent).join("/")}${search && "?"}${search}`;
}

export const paths = {
  lineage: (focus = "") => address([], { focus, select: focus }),
  view: (name: string, tab = "") => address(["views", name, tab]),
  column: (name: string, column: string) => address(["views", name, "columns"], { column }),
  rejects: (name: string, rule = "") => address(["views", name, "rejects"], { rule }),
  runs: () => address(["runs"]),
  run: (id: string) => address(["runs", id]),
  quality: () => address(["quality"]),
  schedules: () => address(["schedules"]),
  schedule: (name: string) => address(["schedules", name]),
  newSchedule: (selectors = "") => address(["schedules"], { new: "true", selectors }),
  editor: () => address(["editor"]),
  load: () => address(["load"]),
  newView: () => address(["edit"]),
  editView: (name: string) => address(["edit", name]),
};

/** A part of the path, or "". The router's own parameters are half decoded, which damages a name with a % in it. */
export function useSegment(index: number): string {
  const segment = usePathname().split("/")[index + 1] ?? "";
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** State that lives in the address, so that a link restores it. The empty string removes it. */
export function useParameter(name: string, history: "push" | "replace" = "replace"): [string, (value: string) => void] {
  const [parameters, setParameters] = useSearchParams();
  const set = (value: string) => {
    const next = new URLSearchParams(location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setParameters(next, { replace: history === "replace" });
  };
  return [parameters.get(name) ?? "", set];
}
