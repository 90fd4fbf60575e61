import { useEffect } from "react";
import { navigate } from "wouter/use-browser-location";
import { sections } from "./sections";

function isForThePage(event: KeyboardEvent): boolean {
  const isTyping =
    event.target instanceof Element && event.target.closest("input, textarea, select, dialog, [contenteditable=true]");
  return !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey;
}

/** Ctrl-K opens the palette, "/" goes to the page's own search if it has one, and G with a letter to a section. */
export function useShortcuts(setPaletteOpen: (isOpen: boolean) => void): void {
  useEffect(() => {
    let previousKey = "";
    const onKeyDown = (event: KeyboardEvent) => {
      const section = previousKey === "g" && sections.find(({ key }) => key === event.key);
      previousKey = isForThePage(event) ? event.key : "";
      if (event.key === "k" && (event.ctrlKey || event.metaKey)) {
        setPaletteOpen(true);
      } else if (previousKey === "/") {
        const search = document.querySelector<HTMLElement>("main input[type=search]");
        if (search) search.focus();
        else setPaletteOpen(true);
      } else if (previousKey && section) {
        navigate(section.to);
      } else {
        return;
      }
      event.preventDefault();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [setPaletteOpen]);
}
