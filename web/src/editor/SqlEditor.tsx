import { autocompletion, closeBrackets, closeCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter } from "@codemirror/lint";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { type RefObject, useEffect, useEffectEvent, useRef, useState } from "react";
import "./editor.css";
import { colours, language } from "./language";

/** A read-only listing of SQL with syntax highlighting. */
export function SqlListing({ text }: { text: string }) {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const extensions = [
      lineNumbers(),
      colours,
      language([]),
      EditorState.readOnly.of(true),
      EditorView.editable.of(false),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Definition" }),
    ];
    const view = new EditorView({ doc: text, extensions, parent: parent.current ?? undefined });
    return () => view.destroy();
  }, [text]);
  return <div className="sql" ref={parent} />;
}

interface SqlEditorProps {
  editorRef: RefObject<EditorView | null>;
  text: string;
  tables: string[];
  onChange: (text: string) => void;
  onRun: () => void;
}

const completions = new Compartment();

const editing = [
  lineNumbers(),
  lintGutter(),
  colours,
  history(),
  bracketMatching(),
  closeBrackets(),
  // Its icons are characters that many systems have no font for.
  autocompletion({ icons: false }),
  // Tab is left alone, so that the keyboard can leave the editor.
  keymap.of([...defaultKeymap, ...historyKeymap]),
  placeholder("Spark SQL, such as SHOW MATERIALIZED LAKE VIEWS"),
  EditorView.contentAttributes.of({ "aria-label": "SQL", tabindex: "0" }),
  completions.of([]),
];

export function SqlEditor({ editorRef, text, tables, onChange, onRun }: SqlEditorProps) {
  const parent = useRef<HTMLDivElement>(null);
  const [initialText] = useState(text);
  const change = useEffectEvent(onChange);
  const run = useEffectEvent(onRun);
  useEffect(() => {
    const extensions = [
      keymap.of([
        {
          key: "Mod-Enter",
          run: (view) => {
            closeCompletion(view);
            run();
            return true;
          },
        },
      ]),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) change(update.state.doc.toString());
      }),
      editing,
    ];
    const view = new EditorView({ doc: initialText, extensions, parent: parent.current ?? undefined });
    editorRef.current = view;
    view.focus();
    return () => view.destroy();
  }, [editorRef, initialText]);
  useEffect(() => {
    editorRef.current?.dispatch({ effects: completions.reconfigure(language(tables)) });
  }, [editorRef, initialText, tables]);
  // The text may also be changed from outside: by the history, or in another tab of the browser.
  useEffect(() => {
    const view = editorRef.current;
    if (view && view.state.doc.toString() !== text)
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
  }, [editorRef, text]);
  return <div className="sql editable" ref={parent} />;
}
