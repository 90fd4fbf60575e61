/** A page of the console that does what a command in a hint would do. */
export type Remedy = { kind: "rejects"; view: string } | { kind: "runs" | "load" };

function remedyOf(command: string): Remedy | undefined {
  const [, verb, view] = command.split(" ");
  if (verb === "rejects" && view) return { kind: "rejects", view };
  return verb === "runs" || verb === "load" ? { kind: verb } : undefined;
}

/** Hints name commands in backticks, for a terminal. This leaves those sentences out, and gives remedies for them. */
export function adaptHint(hint: string): { text: string; remedies: Remedy[] } {
  const commands = [...hint.matchAll(/`(mlv [^`]+)`/g)].map(([, command]) => command ?? "");
  const sentences = hint.split(/(?<=\.) (?=[A-Z`])/).filter((sentence) => !sentence.includes("`mlv "));
  return { text: sentences.join(" "), remedies: commands.flatMap((command) => remedyOf(command) ?? []) };
}
