import { useState } from "react";

/** The engine quotes names as `a` or `a`.`b`. They are shown as code, without the quotes. */
export function EngineText({ text }: { text: string }) {
  return text
    .split(/((?:`[^`\n]+`\.)*`[^`\n]+`)/)
    .map((part, index) => (index % 2 ? <code key={index}>{part.replaceAll("`", "")}</code> : part));
}

/** A message's first line, or as many of that line's words as fit in 200 characters. */
const opening = /^.{0,200}(?=\s|$)/;

/** Shows only the start of a message. The rest appears on request. */
export function BriefText({ text }: { text: string }) {
  const [isOpen, setOpen] = useState(false);
  const start = opening.exec(text)?.[0] ?? text;
  return (
    <p className="message">
      <EngineText text={isOpen ? text : start} />{" "}
      {start !== text && (
        <button className="link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? "Less" : "More"}
        </button>
      )}
    </p>
  );
}
