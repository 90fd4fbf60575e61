import { splitName } from "../text/names";

export interface Vertex {
  name: string;
  sources: string[];
  /** The vertex's block on a map, which defaults to its schema. */
  group?: string;
}

function reach(starts: string[], neighbours: (name: string) => string[]): Set<string> {
  const found = new Set(starts);
  // A set's iterator also visits what is added meanwhile.
  for (const name of found) for (const next of neighbours(name)) found.add(next);
  return found;
}

/** The dependency graph of the given vertices. Edges to other vertices are ignored. */
export class Topology {
  private readonly sources = new Map<string, string[]>();
  private readonly readers = new Map<string, string[]>();
  private readonly groups = new Map<string, string | undefined>();

  constructor(vertices: Vertex[]) {
    for (const { name } of vertices) this.readers.set(name, []);
    for (const { name, sources, group } of vertices) {
      this.groups.set(name, group);
      const known = [...new Set(sources)].filter((source) => source !== name && this.readers.has(source));
      this.sources.set(name, known);
      for (const source of known) this.readers.get(source)?.push(name);
    }
  }

  get names(): string[] {
    return [...this.sources.keys()];
  }

  sourcesOf = (name: string): string[] => this.sources.get(name) ?? [];
  readersOf = (name: string): string[] => this.readers.get(name) ?? [];
  groupOf = (name: string): string => this.groups.get(name) ?? (splitName(name).schema || "Files");

  /** The vertex with all that is upstream or downstream of it. */
  lineageOf(name: string): Set<string> {
    return new Set([...reach([name], this.sourcesOf), ...reach([name], this.readersOf)]);
  }

  /** The parts that have no edge between them, largest first. */
  components(): string[][] {
    const left = new Set(this.names);
    const parts: string[][] = [];
    for (const start of left) {
      const part = [...reach([start], (name) => [...this.sourcesOf(name), ...this.readersOf(name)])];
      for (const name of part) left.delete(name);
      parts.push(part.sort());
    }
    return parts.sort((one, other) => other.length - one.length);
  }

  /** Returns the vertices in layers that read only earlier layers. Cycles and their readers form a last layer. */
  layers(): string[][] {
    const left = new Set(this.names);
    const layers: string[][] = [];
    while (left.size > 0) {
      const ready = [...left].filter((name) => !this.sourcesOf(name).some((source) => left.has(source)));
      const layer = ready.length > 0 ? ready : [...left];
      for (const name of layer) left.delete(name);
      layers.push(layer.sort());
    }
    return layers;
  }
}
