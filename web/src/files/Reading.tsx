import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { refetchLakeQueries } from "../api/actions";
import { answer, api, describeError } from "../api/client";
import type { Column, LoadRequest } from "../api/types";
import { quoteColumn } from "../text/names";
import { countOf } from "../text/numbers";
import { paths as pages } from "../text/paths";
import { Field, Input, Select, WriteButton } from "../ui/controls";
import { EngineText } from "../ui/EngineText";
import { Card } from "../ui/layout";
import { RowsGrid } from "../ui/RowsGrid";
import { ErrorNotice, Loading, Notice } from "../ui/states";
import { useDebounced } from "../ui/useDebounced";
import { chooseFiles } from "./dropped";
import { formatOf, optionFields, type ReadOptions, readSuggestions } from "./options";

type SetOption = (key: string, value: string) => void;

function Suggestions({ hint, onChoose }: { hint: string; onChoose: SetOption }) {
  const { text, suggestions } = readSuggestions(hint);
  return (
    <>
      <p className="message">
        <EngineText text={text} />
      </p>
      <div className="row wrap">
        {suggestions.map(({ key, value, text: label }) => (
          <button key={label} className="sentence" onClick={() => onChoose(key, value)}>
            {label}
          </button>
        ))}
      </div>
    </>
  );
}

function ReadError({ error, onChoose }: { error: Error; onChoose: SetOption }) {
  const { hint = "", ...rest } = describeError(error);
  return (
    <ErrorNotice error={rest}>
      <Suggestions hint={hint} onChoose={onChoose} />
    </ErrorNotice>
  );
}

function OptionFields({ options, onChange }: { options: ReadOptions; onChange: SetOption }) {
  const others = Object.keys(options).filter((key) => !optionFields.some((field) => field.key === key));
  return (
    <div className="options">
      {[...optionFields, ...others.map((key) => ({ key, label: key, choices: undefined }))].map(
        ({ key, label, choices }) => (
          <Field key={key} label={label}>
            {choices ? (
              <Select
                label={label}
                value={options[key] ?? ""}
                options={choices}
                onChange={(value) => onChange(key, value)}
              />
            ) : (
              <Input placeholder="Detect" value={options[key] ?? ""} onChange={(value) => onChange(key, value)} />
            )}
          </Field>
        ),
      )}
    </div>
  );
}

const typeNames = ["string", "bigint", "double", "decimal(18,2)", "boolean", "date", "timestamp"];

function TypeFields({ columns, types, onChange }: { columns: Column[]; types: ReadOptions; onChange: SetOption }) {
  return (
    <div className="options">
      {columns.map(({ name, type }) => (
        <Field key={name} label={name}>
          <Select
            label={`Type of ${name}`}
            value={types[name] ?? ""}
            options={[
              ["", types[name] ? "Detect" : type],
              ...typeNames.map((other) => [other, `as ${other}`] as const),
            ]}
            onChange={(value) => onChange(name, value)}
          />
        </Field>
      ))}
    </div>
  );
}

const modes = [
  ["create", "A new table"],
  ["append", "More rows of a table"],
  ["replace", "A table, in place of its rows"],
  ["view", "A view of the folder, which takes later files too"],
] as const;

/** State for a map of options. Setting an entry to the empty string removes it. */
function useEntries(): [ReadOptions, SetOption] {
  const [entries, setEntries] = useState<ReadOptions>({});
  return [
    entries,
    (key, value) =>
      setEntries(Object.fromEntries(Object.entries({ ...entries, [key]: value }).filter(([, text]) => text))),
  ];
}

/** Shows how uploaded files are read, lets the user settle what is in doubt, and loads them. */
export function Reading({ folder, paths, name }: { folder: string; paths: string[]; name: string }) {
  const [options, setOption] = useEntries();
  const [types, setType] = useEntries();
  const [table, setTable] = useState(`bronze.${name}`);
  const [mode, setMode] = useState<LoadRequest["mode"]>("create");
  const declared = Object.entries(types).map(([column, type]) => `${quoteColumn(column)} ${type}`);
  const typed = JSON.stringify({ paths, options, types: declared.join(", "), mode: "preview" });
  const debounced = useDebounced(typed);
  const request = JSON.parse(debounced) as LoadRequest;
  const preview = useQuery({
    queryKey: ["load", debounced],
    queryFn: ({ signal }) => answer(api.POST("/api/v1/loads", { body: request, signal })),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const { rows = 0, notes = [], first_rows: firstRows } = preview.data ?? {};
  // A view of files does not detect a header, so it is told what the preview has found.
  const header = String(firstRows?.columns[0]?.name !== "_c0");
  const ofView = { paths: [folder], options: { format: formatOf(paths[0] ?? ""), header, ...options } };
  const load = useMutation({
    mutationFn: () =>
      answer(api.POST("/api/v1/loads", { body: { ...request, ...(mode === "view" && ofView), mode, table } })),
    onSettled: refetchLakeQueries,
  });
  const finish = (loaded: { table?: string }) => {
    chooseFiles([]);
    navigate(pages.view(loaded.table ?? table, "preview"));
  };
  const isShown = preview.isSuccess && !preview.isPlaceholderData && typed === debounced;
  const columns = firstRows?.columns ?? Object.keys(types).map((column) => ({ name: column, type: "" }));
  return (
    <>
      {preview.error && <ReadError error={preview.error} onChoose={setOption} />}
      {notes.map((note) => (
        <Notice key={note} tone="quiet">
          <Suggestions hint={note} onChoose={setOption} />
        </Notice>
      ))}
      {preview.isPending && <Loading />}
      {firstRows && (
        <Card title="First rows" aside={`${countOf(rows, "row")} in all`}>
          <div className="first-rows">
            <RowsGrid result={firstRows} />
          </div>
        </Card>
      )}
      <Card title="Keep them as" aside={`The files are in Files/${folder}`}>
        <div className="body stack">
          <div className="target">
            <Field label="Kind">
              <Select label="Kind" value={mode} options={modes} onChange={setMode} />
            </Field>
            <Field label="Name">
              <Input value={table} onChange={setTable} />
            </Field>
            <WriteButton
              className="primary"
              disabled={!isShown || load.isPending}
              onClick={() => load.mutate(undefined, { onSuccess: finish })}
            >
              {load.isPending ? "Loading" : "Load"}
            </WriteButton>
          </div>
          {load.error && <ReadError error={load.error} onChoose={setOption} />}
        </div>
      </Card>
      {columns.length > 0 && (
        <Card title="Types">
          <TypeFields columns={columns} types={types} onChange={setType} />
        </Card>
      )}
      <Card title="How the files are read">
        <OptionFields options={options} onChange={setOption} />
      </Card>
    </>
  );
}
