const whole = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const percent = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });

export const unknown = "–";

export function formatCount(count: number | null): string {
  return count === null ? unknown : whole.format(count);
}

/** Formats a count for a narrow space: exactly up to five digits, and then like 1.2M. */
export function formatShortCount(count: number): string {
  return (count < 100_000 ? whole : compact).format(count);
}

export function formatPercent(share: number | null): string {
  return share === null ? unknown : percent.format(share);
}

export function countOf(count: number, noun: string): string {
  return `${whole.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatBytes(bytes: number | null): string {
  if (bytes === null) return unknown;
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power] ?? ""}`;
}

export function isNumericType(type: string): boolean {
  return /^((tiny|small|big)?int$|float|double|decimal)/.test(type);
}
