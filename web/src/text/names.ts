/** Splits schema.name, where an attached lake's name is part of the schema. A folder has no schema. */
export function splitName(name: string): { schema: string; base: string } {
  const dot = name.includes("/") ? -1 : name.lastIndexOf(".");
  return { schema: name.slice(0, Math.max(dot, 0)), base: name.slice(dot + 1) };
}

export function quoteIdentifier(part: string): string {
  return /^[a-z_]\w*$/i.test(part) ? part : quoteColumn(part);
}

/** The name as SQL and selectors spell it. */
export function quoteName(name: string): string {
  return splitName(name).schema ? name.split(".").map(quoteIdentifier).join(".") : name;
}

/** Quotes a column's name unconditionally, since it may be a keyword. */
export function quoteColumn(name: string): string {
  return `\`${name.replaceAll("`", "``")}\``;
}

export function quoteText(text: string): string {
  return `'${text.replace(/[\\']/g, "\\$&").replaceAll("${", () => "$${")}'`;
}

/** A name that needs no quotes, such as sales_2024 for "Sales 2024.xlsx". */
export function plainName(text: string): string {
  const words = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.join("_") ?? "data";
}

/** Returns the matching items, best first: by whole name, then by name without schema, then by length. */
export function rankMatches<Item>(items: Item[], textOf: (item: Item) => string, search: string): Item[] {
  const wanted = search.trim().toLowerCase();
  const rank = (item: Item) => {
    const text = textOf(item).toLowerCase();
    const { base } = splitName(text);
    return [text === wanted, base === wanted, base.startsWith(wanted), true].indexOf(true) * 1000 + text.length;
  };
  const found = items.filter((item) => matchesSearch(textOf(item), search));
  return wanted ? found.toSorted((left, right) => rank(left) - rank(right)) : found;
}

export function matchesSearch(text: string, search: string): boolean {
  const lower = text.toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}
