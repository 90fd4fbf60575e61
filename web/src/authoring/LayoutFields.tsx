import { Plus, X } from "lucide-react";
import { Checkbox, Field, Input, Select } from "../ui/controls";
import { Card } from "../ui/layout";
import type { ViewDraft } from "./draft";

interface FieldsProps {
  draft: ViewDraft;
  change: (fields: Partial<ViewDraft>) => void;
}

const layouts = [
  ["", "As the lake has it"],
  ["directLake", "For Power BI's Direct Lake"],
  ["plain", "Plain, and quickest to write"],
] as const;

/** These properties have fields of their own. */
const namedKeys = ["mlv.area", "mlv.layout"];

function OtherProperties({ draft: { properties }, change }: FieldsProps) {
  const set = (index: number, key: string, value: string) =>
    change({ properties: properties.with(index, [key, value]) });
  return (
    <div className="stack tight">
      {properties.map(
        ([key, value], index) =>
          !namedKeys.includes(key) && (
            <div key={index} className="property">
              <Input
                aria-label="Property"
                placeholder="mlv.targetLag"
                value={key}
                onChange={(text) => set(index, text, value)}
              />
              <Input
                aria-label="Value"
                placeholder="10 minutes"
                value={value}
                onChange={(text) => set(index, key, text)}
              />
              <button
                className="plain"
                aria-label="Remove property"
                onClick={() => change({ properties: properties.toSpliced(index, 1) })}
              >
                <X />
              </button>
            </div>
          ),
      )}
      <div>
        <button onClick={() => change({ properties: [...properties, ["", ""]] })}>
          <Plus />
          Add a property
        </button>
      </div>
    </div>
  );
}

export function LayoutFields({ draft, change }: FieldsProps) {
  const { properties, settings } = draft;
  const property = (key: string) => properties.find(([other]) => other === key)?.[1] ?? "";
  const setProperty = (key: string) => (value: string) => {
    const others = properties.filter(([other]) => other !== key);
    change({ properties: value ? [...others, [key, value]] : others });
  };
  const setSettings = (fields: ViewDraft["settings"]) => change({ settings: { ...settings, ...fields } });
  return (
    <Card title="Layout and properties">
      <div className="body stack">
        <div className="fields">
          <Field label="Partitioned by">
            <Input
              placeholder="No columns"
              value={draft.partitions}
              onChange={(partitions) => change({ partitions })}
            />
          </Field>
          <Field label="Clustered by">
            <Input placeholder="No columns" value={draft.clusters} onChange={(clusters) => change({ clusters })} />
          </Field>
          <Field label="Files">
            <Select<string>
              label="Files"
              value={property("mlv.layout")}
              options={layouts}
              onChange={setProperty("mlv.layout")}
            />
          </Field>
        </div>
        <div className="fields">
          <Field label="Area">
            <Input placeholder="Optional" value={property("mlv.area")} onChange={setProperty("mlv.area")} />
          </Field>
          <Field label="Schema of short names">
            <Input
              value={settings.default_schema ?? ""}
              onChange={(default_schema) => setSettings({ default_schema })}
            />
          </Field>
          <Field label="Time zone">
            <Input value={settings.time_zone ?? ""} onChange={(time_zone) => setSettings({ time_zone })} />
          </Field>
        </div>
        <Checkbox
          label="ANSI mode: a bad cast or an overflow is an error, and not NULL"
          checked={settings.ansi ?? false}
          onChange={(ansi) => setSettings({ ansi })}
        />
        <OtherProperties draft={draft} change={change} />
      </div>
    </Card>
  );
}
