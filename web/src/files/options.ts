export type ReadOptions = Record<string, string>;

/** The options that have a field. Any other comes from a suggestion. */
export const optionFields: { key: string; label: string; choices?: readonly (readonly [string, string])[] }[] = [
  {
    key: "header",
    label: "First row",
    choices: [
      ["", "Detect"],
      ["true", "Has the names"],
      ["false", "Is data"],
    ],
  },
  {
    key: "dateOrder",
    label: "Dates such as 03/04",
    choices: [
      ["", "Detect"],
      ["dmy", "Day first"],
      ["mdy", "Month first"],
    ],
  },
  {
    key: "decimalMark",
    label: "Decimal mark",
    choices: [
      ["", "Detect"],
      [".", "Point"],
      [",", "Comma"],
    ],
  },
  { key: "delimiter", label: "Delimiter" },
  { key: "encoding", label: "Encoding" },
  { key: "sheet", label: "Sheet" },
  { key: "skipRows", label: "Rows to skip above" },
  { key: "skipLastRows", label: "Rows to skip below" },
  { key: "nullValue", label: "Text for NULL" },
  { key: "dateFormat", label: "Date format" },
];

export interface Suggestion {
  key: string;
  value: string;
  text: string;
}

const switches = ["header", "keepTotals", "multiLine", "inferSchema"];
const formats = ["csv", "tsv", "json", "jsonl", "parquet", "excel"];
const flags = /--(no-)?([a-z][a-z-]*)( '[^']*'| \w+)?/g;

/** Returns the value that stands after a flag, or nothing if that word is only the rest of the sentence. */
function valueOf(key: string, word: string): string | undefined {
  if (word.startsWith("'")) return word.slice(1, -1);
  const choices = optionFields.find((field) => field.key === key)?.choices?.map(([choice]) => choice) ?? [];
  const isKnown = (key === "format" ? formats : choices).includes(word);
  return word && (isKnown || key === "sheet" || /^\d+$/.test(word)) ? word : undefined;
}

function keyOf(flag: string): string {
  return flag === "file-format" ? "format" : flag.replace(/-./g, (letter) => letter.slice(1).toUpperCase());
}

function describe(key: string, value: string): string {
  const field = optionFields.find((other) => other.key === key);
  const label = field?.label ?? key.replace(/[A-Z]/g, " $&").toLowerCase();
  if (!field && value === "true") return label;
  return `${label}: ${field?.choices?.find(([choice]) => choice === value)?.[1] ?? value}`;
}

/** Turns the command-line flags that an engine's hint suggests into options that the user can click. */
export function readSuggestions(hint: string): { text: string; suggestions: Suggestion[] } {
  const suggestions: Suggestion[] = [];
  const text = hint.replace(flags, (_, no: string | undefined, flag: string, after: string | undefined) => {
    const key = keyOf(flag);
    const given = valueOf(key, after?.slice(1) ?? "");
    const rest = given === undefined ? (after ?? "") : "";
    const value = switches.includes(key) ? String(!no) : given;
    if (key === "schema") return `the types of the columns${rest}`;
    if (value === undefined) return `“${optionFields.find((field) => field.key === key)?.label ?? flag}”${rest}`;
    suggestions.push({ key, value, text: describe(key, value) });
    return `“${describe(key, value)}”${rest}`;
  });
  return { text, suggestions };
}

/** Guesses the format from a file's name, since a view of files must be told its format. */
export function formatOf(fileName: string): string {
  const ending = /\.(tsv|jsonl?|ndjson|parquet|xls[xm])(\.\w+)?$/i.exec(fileName)?.[1]?.toLowerCase() ?? "csv";
  return ending.startsWith("xls") ? "excel" : ending.replace("ndjson", "jsonl");
}
