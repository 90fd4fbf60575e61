"""Results as Markdown, and as a file from which the chart is drawn."""

import json
from dataclasses import asdict
from pathlib import Path

from .timing import Result


def seconds(value: float) -> str:
    return f"{value:.3f}" if value < 1 else f"{value:.2f}" if value < 10 else f"{value:.1f}"


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f}" if count >= 1e7 else f"{count / 1e6:.1f}" if count >= 1e5 else "<0.1"


def relation(value: float, baseline: float) -> str:
    return f"1/{baseline / value:.1f}" if value < baseline / 2 else f"{value / baseline:.2f}"


def markdown(title: str, results: list[Result]) -> str:
    lines = [
        f"{title}:",
        "",
        "| | Seconds | Least to most | Runs | To the first | CPU s | Peak MB | MB read | MB written | Views |",
        "|---|--:|--:|--:|--:|--:|--:|--:|--:|---|",
    ]
    for result in results:
        usage = result.median
        cells = [
            result.name,
            seconds(usage.seconds),
            f"{seconds(result.least_seconds)} to {seconds(result.most_seconds)}",
            str(result.runs),
            relation(usage.seconds, results[0].median.seconds),
            seconds(usage.cpu_seconds) if usage.cpu_seconds else "",
            *map(megabytes, (usage.peak_bytes, usage.bytes_read, usage.bytes_written)),
            result.remark,
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def save(file: Path, results: list[Result]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps([asdict(result) for result in results], indent=1))
