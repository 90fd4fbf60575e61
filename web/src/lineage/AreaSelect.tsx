import { useQuery } from "@tanstack/react-query";
import { lineageQuery } from "../api/queries";
import { Select } from "../ui/controls";

export function areaSelectors(area: string): string[] {
  return area ? [`area:${area}`] : [];
}

/** A drop-down of the lake's areas. It renders nothing if there are none. */
export function AreaSelect({ area, onChange }: { area: string; onChange: (area: string) => void }) {
  const nodes = useQuery(lineageQuery).data ?? [];
  const areas = [...new Set(["", area, ...nodes.map((node) => node.area ?? "")])].sort();
  if (areas.length === 1) return null;
  return (
    <Select
      label="Area"
      value={area}
      options={areas.map((name) => [name, name || "All areas"] as const)}
      onChange={onChange}
    />
  );
}
