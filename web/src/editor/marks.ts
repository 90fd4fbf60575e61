import { setDiagnostics } from "@codemirror/lint";
import { EditorView } from "@codemirror/view";
import type { ErrorDetail } from "../api/types";

/** Text that was sent to the server, and where in the editor it starts. */
export interface Excerpt {
  text: string;
  from: number;
}

/** Returns the selected text, or the whole text if nothing is selected. */
export function takeExcerpt({ state }: EditorView): Excerpt {
  const { from, to, empty } = state.selection.main;
  return empty ? { text: state.doc.toString(), from: 0 } : { text: state.sliceDoc(from, to), from };
}

/** Moves an offset forward by code points, which the server counts. The editor counts UTF-16 units. */
function advance(text: string, start: number, codePoints: number): number {
  return start + Array.from(text.slice(start)).slice(0, codePoints).join("").length;
}

export function clearMarks(editor: EditorView): void {
  editor.dispatch(setDiagnostics(editor.state, []));
}

/** Underlines where an error is and scrolls to it, unless it has no place or the text has changed since. */
export function markError(editor: EditorView, { text, from: start }: Excerpt, error: ErrorDetail): void {
  if (!error.line || editor.state.sliceDoc(start, start + text.length) !== text) return;
  const lineStart = text.split("\n", error.line - 1).reduce((sum, line) => sum + line.length + 1, 0);
  const offset = advance(text, Math.min(lineStart, text.length), (error.column ?? 1) - 1);
  const range = { from: start + offset, to: start + advance(text, offset, error.width ?? 1) };
  const message = [error.message, error.hint].filter(Boolean).join("\n");
  editor.dispatch(setDiagnostics(editor.state, [{ ...range, severity: "error", message }]), {
    effects: EditorView.scrollIntoView(range.from),
  });
}
