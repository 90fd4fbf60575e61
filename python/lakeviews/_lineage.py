from dataclasses import dataclass
from html import escape
from typing import Any

BOX_HEIGHT, ROW_GAP, COLUMN_GAP, MARGIN, LETTER_WIDTH = 42, 14, 56, 8, 7.8


@dataclass(frozen=True)
class Node:
    name: str
    kind: str
    """Such as "table", "materialized view", "view", "task" or "folder"."""
    reads: tuple[str, ...]


@dataclass(frozen=True)
class Lineage:
    """The dependency graph of tables and views. A notebook displays it as a diagram."""

    nodes: dict[str, Node]
    """The nodes by name, in dependency order."""

    def to_svg(self) -> str:
        """Draws the graph with sources on the left, in the colour of the surrounding text."""
        width = round(LETTER_WIDTH * max([17, *map(len, self.nodes)])) + 24
        corners = {
            name: (MARGIN + level * (width + COLUMN_GAP), MARGIN + row * (BOX_HEIGHT + ROW_GAP))
            for level, names in enumerate(self._levels())
            for row, name in enumerate(names)
        }
        edges = [
            draw_edge(corners[source][0] + width, corners[source][1], *corners[node.name])
            for node in self.nodes.values()
            for source in node.reads
            if source in corners
        ]
        boxes = [draw_box(node, *corners[node.name], width) for node in self.nodes.values()]
        right = max((x for x, _ in corners.values()), default=0) + width + MARGIN
        bottom = max((y for _, y in corners.values()), default=0) + BOX_HEIGHT + MARGIN
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{right}" height="{bottom}" viewBox="0 0 {right} {bottom}" '
            f'font-family="monospace" fill="currentColor" role="img"><title>Lineage</title>'
            f"{''.join(edges + boxes)}</svg>"
        )

    def _repr_html_(self) -> str:
        return f'<div style="overflow:auto">{self.to_svg()}</div>'

    def _levels(self) -> list[list[str]]:
        depths: dict[str, int] = {}
        for node in self.nodes.values():
            depths[node.name] = max((depths[source] + 1 for source in node.reads if source in depths), default=0)
        return [[name for name in depths if depths[name] == level] for level in sorted(set(depths.values()))]


def draw_edge(left: int, left_top: int, right: int, right_top: int) -> str:
    start, end, middle = left_top + BOX_HEIGHT // 2, right_top + BOX_HEIGHT // 2, right - COLUMN_GAP // 2
    curve = f"M{left} {start}H{right - COLUMN_GAP}C{middle} {start} {middle} {end} {right} {end}m-6 -4l6 4l-6 4"
    return f'<path d="{curve}" fill="none" stroke="currentColor" opacity="0.45"/>'


def draw_box(node: Node, x: int, y: int, width: int) -> str:
    colour = "#2f7de1" if node.kind == "materialized view" else "#888"
    return (
        f'<rect x="{x}" y="{y}" width="{width}" height="{BOX_HEIGHT}" rx="6" fill="{colour}" fill-opacity="0.14" '
        f'stroke="{colour}"/><text x="{x + 12}" y="{y + 18}" font-size="13">{escape(node.name)}</text>'
        f'<text x="{x + 12}" y="{y + 33}" font-size="11" opacity="0.7">{escape(node.kind)}</text>'
    )


def split_names(text: str, known: set[str]) -> tuple[str, ...]:
    """Splits a comma-separated list of names. A name in `known` may itself contain a comma."""
    parts, names = text.split(", ") if text else [], []
    while parts:
        count = next((count for count in range(len(parts), 1, -1) if ", ".join(parts[:count]) in known), 1)
        names.append(", ".join(parts[:count]))
        parts = parts[count:]
    return tuple(names)


def parse_lineage(rows: list[dict[str, Any]]) -> Lineage:
    known = {row["name"] for row in rows}
    return Lineage({row["name"]: Node(row["name"], row["kind"], split_names(row["reads"], known)) for row in rows})
