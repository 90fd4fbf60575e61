import { Plus, X } from "lucide-react";
import type { DraftFindings } from "../api/types";
import { countOf } from "../text/numbers";
import { Input, Select } from "../ui/controls";
import { EngineText } from "../ui/EngineText";
import { Card } from "../ui/layout";
import type { Rule } from "./draft";

type Counts = DraftFindings["counts"];

const actions = [
  ["DROP", "Drop the row"],
  ["WARN", "Warn"],
  ["FAIL", "Fail the refresh"],
] as const;

function Verdict({
  count,
  action,
}: {
  count: NonNullable<Counts>["rules"][number] | undefined;
  action: Rule["action"];
}) {
  if (count?.violations === undefined) {
    return (
      <small className="muted verdict">
        {count?.problem && <EngineText text={`It cannot be counted before saving: ${count.problem}`} />}
      </small>
    );
  }
  const tone = action === "FAIL" ? "bad" : "warn";
  return (
    <small className={`verdict toned ${count.violations ? tone : "good"}`}>
      Catches {countOf(count.violations, "row")}
    </small>
  );
}

/** `counts` are undefined while they are being computed. */
export function RuleFields({
  rules,
  counts,
  onChange,
}: {
  rules: Rule[];
  counts: Counts;
  onChange: (rules: Rule[]) => void;
}) {
  const add = (
    <button onClick={() => onChange([...rules, { name: `rule_${rules.length + 1}`, rule: "", action: "DROP" }])}>
      <Plus />
      Add a rule
    </button>
  );
  return (
    <Card title="Rules" aside={add}>
      <div className="body stack tight">
        {rules.length === 0 && <p className="muted">A rule drops bad rows, warns of them, or stops the refresh.</p>}
        {rules.map((rule, index) => {
          const change = (fields: Partial<Rule>) => onChange(rules.with(index, { ...rule, ...fields }));
          return (
            <div key={index} className="rule">
              <Input aria-label="Rule name" value={rule.name} onChange={(name) => change({ name })} />
              <Input
                aria-label="Rule text"
                className="code"
                placeholder="CHECK (total > 0), or UNIQUE (id)"
                value={rule.rule}
                onChange={(text) => change({ rule: text })}
              />
              <Select
                label="On mismatch"
                value={rule.action}
                options={actions}
                onChange={(action) => change({ action })}
              />
              <button className="plain" aria-label="Remove rule" onClick={() => onChange(rules.toSpliced(index, 1))}>
                <X />
              </button>
              <Verdict count={rule.rule ? counts?.rules[index] : undefined} action={rule.action} />
            </div>
          );
        })}
      </div>
    </Card>
  );
}
