import { useState } from "react";

/** The engine quotes names as `a` or `a`.`b`. They are shown as code, without the quotes. */
export function EngineText({ text }: { text: string }) {
  return text
    .split(/((?:`[^`\n]+`\.)*`[^`\n]+`)/)
    .map((part, index) => (index % 2 ? <code key={index}>{part.replaceAll("`", "")}</code> : part));
}

/** Shows only the start of a message. Sample rows and further lines appear on request. */
export function BriefText({ text }: { text: string }) {
  const [isOpen, setOpen] = useState(false);
  const [start = ""] = text.split(/\n|, such as \(/);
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
