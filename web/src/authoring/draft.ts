import { navigate } from "wouter/use-browser-location";
import type { Action, Settings, View, ViewDefinition } from "../api/types";
import { quoteName, splitName } from "../text/names";
import { paths } from "../text/paths";
import { makeSetting, type Setting } from "../ui/setting";

export interface Rule {
  name: string;
  rule: string;
  action: Action;
}

/** A view as its form has it. */
export interface ViewDraft {
  name: string;
  query: string;
  comment: string;
  rules: Rule[];
  /** The partition columns, separated by commas, as are the clustering columns below. */
  partitions: string;
  clusters: string;
  properties: [key: string, value: string][];
  descriptions: { column: string; text: string }[];
  settings: Settings;
  /** The statement of the stored view when the draft was begun. */
  origin: string | null;
}

export const emptyDraft: ViewDraft = {
  name: "",
  query: "",
  comment: "",
  rules: [],
  partitions: "",
  clusters: "",
  properties: [],
  descriptions: [],
  settings: { default_schema: "dbo", time_zone: "UTC", ansi: false },
  origin: null,
};

/** LakeViews sets these itself, and refuses them in a statement. */
const ownProperties = /^(mlv\.(project|commit|automaticDeletionVectors)|delta\.columnMapping\.maxColumnId)$/;

export function draftOf(view: View): ViewDraft {
  return {
    name: view.name,
    query: view.query ?? "",
    comment: view.comment,
    rules: view.rules.map(({ name, rule, action }) => ({ name, rule, action })),
    partitions: view.partition_columns.join(", "),
    clusters: view.cluster_by?.join(", ") ?? "",
    properties: Object.entries(view.properties).filter(([key]) => !ownProperties.test(key)),
    descriptions: view.columns.flatMap(({ name, description }) =>
      description ? [{ column: name, text: description }] : [],
    ),
    settings: view.settings ?? emptyDraft.settings,
    origin: view.sql,
  };
}

function splitList(text: string): string[] {
  return text
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);
}

/** Converts a draft to a request. Descriptions are kept only for `columns`, which the query has now. */
export function toDefinition(draft: ViewDraft, columns: string[]): ViewDefinition {
  const { query, comment, rules, settings } = draft;
  return {
    query,
    comment,
    rules,
    settings,
    partition_columns: splitList(draft.partitions),
    cluster_by: splitList(draft.clusters),
    properties: Object.fromEntries(draft.properties.filter(([key]) => key)),
    descriptions: draft.descriptions.filter(({ column }) => columns.includes(column)),
    creates_schema: true,
  };
}

/** Where the browser keeps the draft of a view until it is saved. A new view has no name. */
export function storedDraft(name: string): Setting {
  return makeSetting(`draft.${name}`);
}

export function parseDraft(text: string, fallback: ViewDraft): ViewDraft {
  return text ? (JSON.parse(text) as ViewDraft) : fallback;
}

/** Opens the form for a new view. An earlier draft keeps its name and rules, as the query may only be a fix. */
export function startNewView(query: string, settings = emptyDraft.settings, fields: Partial<ViewDraft> = {}): void {
  const stored = storedDraft("");
  stored.set(JSON.stringify({ ...parseDraft(stored.get(), emptyDraft), query, settings, ...fields }));
  navigate(paths.newView());
}

/** Adds a rule to the view's draft. If the form cannot edit the object, it drafts a new view over it instead. */
export function startRule(view: View, rule: Rule): void {
  if (!view.has_only_common_clauses) {
    startNewView(`SELECT *\nFROM ${quoteName(view.name)}`, undefined, {
      name: `silver.${splitName(view.name).base}_checked`,
      rules: [rule],
    });
    return;
  }
  const stored = storedDraft(view.name);
  const draft = parseDraft(stored.get(), draftOf(view));
  stored.set(JSON.stringify({ ...draft, rules: [...draft.rules.filter(({ name }) => name !== rule.name), rule] }));
  navigate(paths.editView(view.name));
}
