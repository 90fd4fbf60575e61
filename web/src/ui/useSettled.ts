import { useEffect, useState } from "react";

/** A text as it was when the typing last paused. */
export function useSettled(text: string, pause = 400): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), pause);
    return () => clearTimeout(timer);
  }, [text, pause]);
  return settled;
}
