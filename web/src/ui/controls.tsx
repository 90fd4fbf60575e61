import type { ComponentProps, ReactNode } from "react";
import { useCanWrite } from "../api/live";

/** A button that changes the lake, which a read-only token cannot press. A double click presses it once. */
export function WriteButton({ disabled, title, onClick, ...rest }: ComponentProps<"button">) {
  const canWrite = useCanWrite();
  return (
    <button
      type="button"
      {...rest}
      onClick={(event) => (event.detail > 1 ? event.preventDefault() : onClick?.(event))}
      disabled={!canWrite || disabled}
      title={canWrite ? title : "This token is read-only"}
    />
  );
}

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  options: readonly (readonly [value: Value, text: string])[];
  onChange: (value: Value) => void;
}

export function Select<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value as Value)}>
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Segments<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>) {
  return (
    <div className="segments" role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </div>
  );
}

type InputProps = Omit<ComponentProps<"input">, "onChange"> & { value: string; onChange: (value: string) => void };

export function Input({ onChange, ...rest }: InputProps) {
  return <input spellCheck={false} autoComplete="off" {...rest} onChange={(event) => onChange(event.target.value)} />;
}

export function Field({ label, hint, children }: { label: string; hint?: ReactNode; children: ReactNode }) {
  return (
    <div className="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small className="muted">{hint}</small>}
    </div>
  );
}

export function Checkbox({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}) {
  return (
    <label className="row">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      {label}
    </label>
  );
}
