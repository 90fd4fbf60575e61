import type { Store } from "./store";

/** Text that the browser keeps, and that all its tabs share. The empty string means that there is none. */
export type Setting = Store<string>;

const prefix = "lakeviews.";

export function makeSetting(name: string): Setting {
  const key = prefix + name;
  return {
    get: () => localStorage.getItem(key) ?? "",
    set(value) {
      if (value) localStorage.setItem(key, value);
      else localStorage.removeItem(key);
      // The browser tells only the other tabs.
      dispatchEvent(new StorageEvent("storage", { key }));
    },
    subscribe(listener) {
      addEventListener("storage", listener);
      return () => removeEventListener("storage", listener);
    },
  };
}

export function clearSettings(kept: string[]): void {
  const names = Object.keys(localStorage).flatMap((key) => (key.startsWith(prefix) ? [key.slice(prefix.length)] : []));
  for (const name of names) if (!kept.includes(name)) makeSetting(name).set("");
}
