import { Bar, CartesianGrid, ComposedChart, Legend, Line, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
import { formatCount, formatShortCount } from "../text/numbers";
import { formatTime, parseTime } from "../text/times";
import "./quality.css";

interface Series {
  name: string;
  colour: string;
  /** One for each time. Null is unknown, and not 0. */
  values: (number | null)[];
}

interface TrendChartProps {
  times: string[];
  series: Series[];
  shape: "bars" | "lines";
  format?: (value: number) => string;
}

const tickStyle = { fill: "var(--muted)" };
const day = 86_400_000;

function tickFormat(times: string[]): Intl.DateTimeFormat {
  const instants = times.map(parseTime);
  const span = Math.max(...instants) - Math.min(...instants);
  if (span > 2 * day) return new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
  return new Intl.DateTimeFormat(undefined, { timeStyle: span > day / 48 ? "short" : "medium" });
}

export function TrendChart({ times, series, shape, format }: TrendChartProps) {
  const steps = times.map((time, index) => ({ time, index }));
  const ticks = tickFormat(times);
  // The library would stretch an axis of whole numbers to 4, and leave a chart of single runs mostly empty.
  const heights = steps.map(({ index }) => series.reduce((sum, { values }) => sum + (values[index] ?? 0), 0));
  const highest = Math.max(...heights);
  const marks = series.map(({ name, colour, values }) => {
    const shared = { name, isAnimationActive: false, dataKey: ({ index }: { index: number }) => values[index] };
    return shape === "bars" ? (
      <Bar key={name} {...shared} stackId="all" fill={colour} maxBarSize={22} />
    ) : (
      <Line
        key={name}
        {...shared}
        type="stepAfter"
        stroke={colour}
        strokeWidth={2}
        dot={times.length === 1}
        connectNulls
      />
    );
  });
  return (
    <div className="chart">
      <ResponsiveContainer height={220}>
        <ComposedChart data={steps} margin={{ top: 8, right: 28 }}>
          <CartesianGrid vertical={false} stroke="var(--line)" />
          <XAxis
            dataKey="index"
            tickLine={false}
            stroke="var(--line-strong)"
            tick={tickStyle}
            minTickGap={40}
            tickFormatter={(index: number) => {
              const time = times[index];
              return time ? ticks.format(parseTime(time)) : "";
            }}
          />
          <YAxis
            width={60}
            tickLine={false}
            axisLine={false}
            tick={tickStyle}
            allowDecimals={false}
            domain={[0, highest < 4 ? Math.max(highest, 1) : "auto"]}
            tickCount={Math.min(Math.max(highest, 1), 4) + 1}
            tickFormatter={format ?? formatShortCount}
          />
          <Tooltip
            isAnimationActive={false}
            formatter={(value) => (format ?? formatCount)(Number(value))}
            labelFormatter={(index) => {
              const time = times[Number(index)];
              return time && formatTime(time);
            }}
          />
          <Legend iconType="circle" iconSize={8} itemSorter={null} />
          {marks}
        </ComposedChart>
      </ResponsiveContainer>
    </div>
  );
}
