import { useEffect, useState } from "react";

const pauseMilliseconds = 400;

/** Returns the text as it was when typing last paused. */
export function useDebounced(text: string): string {
  const [debounced, setDebounced] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setDebounced(text), pauseMilliseconds);
    return () => clearTimeout(timer);
  }, [text]);
  return debounced;
}
