import { useEffect } from "react";
import { navigate } from "wouter/use-browser-location";
import { paths } from "../text/paths";
import { makeStore, useStore } from "../ui/store";

/** Files that were chosen together. */
export interface Batch {
  number: number;
  files: File[];
}

const batch = makeStore<Batch | undefined>(undefined);

export function chooseFiles(files: File[]): void {
  batch.set(files.length > 0 ? { number: performance.now(), files } : undefined);
}

export function useBatch(): Batch | undefined {
  return useStore(batch);
}

/** Files that are dropped on any page lead to the one that loads them. */
export function useDroppedFiles(): void {
  useEffect(() => {
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.type !== "drop") return;
      chooseFiles([...event.dataTransfer.files]);
      if (location.pathname !== paths.load()) navigate(paths.load());
    };
    const listening = new AbortController();
    for (const type of ["dragover", "drop"] as const)
      addEventListener(type, onDrag, { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, []);
}
