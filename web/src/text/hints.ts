/** Something in the console that does what a hint would have a shell do. */
export type Remedy = { kind: "rejects" | "rebuild"; view: string } | { kind: "runs" | "load" };

function remedyOf(command: string): Remedy | undefined {
  const [, verb, ...words] = command.split(" ");
  const view = words.find((word) => !word.startsWith("-"));
  if (verb === "rejects" && view) return { kind: "rejects", view };
  if (verb === "refresh" && view && words.includes("--full")) return { kind: "rebuild", view };
  return verb === "runs" || verb === "load" ? { kind: verb } : undefined;
}

/** The engine's hints are written for a terminal. This takes their commands out, and gives remedies for them. */
export function adaptHint(hint: string): { text: string; remedies: Remedy[] } {
  const commands = [...hint.matchAll(/`(mlv [^`]+)`/g)].map(([, command]) => command ?? "");
  const sentences = hint.split(/(?<=\.) (?=[A-Z`])/).map((sentence) => {
    const limit = /start the server with a higher (--[\w-]+)/.exec(sentence)?.[1];
    if (limit) return `Whoever runs the server can raise this limit (${limit}).`;
    return sentence.replace(/, or [^,`]*`mlv [^`]+`[^`]*\.$/, ".");
  });
  const text = sentences.filter((sentence) => sentence && !sentence.includes("`mlv ")).join(" ");
  return { text, remedies: commands.flatMap((command) => remedyOf(command) ?? []) };
}
