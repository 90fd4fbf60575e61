import { useEffect, useState } from "react";

/** Returns the text as it was when typing last paused. */
export function useSettled(text: string, pause = 400): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), pause);
    return () => clearTimeout(timer);
  }, [text, pause]);
  return settled;
}
