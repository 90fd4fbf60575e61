#include "engine/embedded/sql/window_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/time_zone.h"
#include "duck/quoting.h"
#include "engine/sql_lists.h"
#include "kernels/registry.h"

namespace mlv::engine {
namespace {

int SignOfOffset(const Value& offset, const DataType& type) {
  if (type.IsFloating()) return Compare(offset, Value(0.0));
  return Compare(offset, type.Is(TypeId::kDecimal) ? Value::Decimal(0) : Value(0));
}

bool HasRangeOffset(const plan::WindowFrame& frame) {
  const auto is_offset = [&](const plan::FrameBound& bound) {
    return !bound.offset.is_null() && SignOfOffset(bound.offset, frame.offset_type) != 0;
  };
  return frame.is_range && (is_offset(frame.start) || is_offset(frame.end));
}

/// A key to which DuckDB can add the frame's offsets without overflow.
std::string RangeKey(const std::string& key, const DataType& key_type, const DataType& offset_type) {
  if (key_type.IsFloating()) return fmt::format("({} + 0)", key);
  if (key_type.Is(TypeId::kDecimal)) return fmt::format("CAST({} AS DECIMAL(38, {}))", key, key_type.scale());
  if (!key_type.IsDatetime()) return fmt::format("CAST({} AS HUGEINT)", key);
  if (offset_type.Is(TypeId::kYearMonthInterval)) return fmt::format("make_timestamp(epoch_us({}))", key);
  return offset_type.IsInterval() ? fmt::format("epoch_us({})", key) : fmt::format("({} - DATE '1970-01-01')", key);
}

/// Writes the bounds of one frame.
struct FrameWriter {
  const plan::WindowFrame& frame;
  /// The SQL of the sort key to which a RANGE frame's offsets are added. Empty if the frame has no such offsets.
  std::string key;
  DataType key_type;
  bool descending = false;
  /// The function that moves the key by an offset on the clocks of a time zone. Empty if DuckDB can add the offsets.
  std::string shift;

  std::string Write() const {
    // Without keys, DuckDB streams a ROWS frame that ends at CURRENT ROW, in one state for all branches of a UNION.
    return fmt::format(" {} BETWEEN {} AND {}", frame.is_range ? "RANGE" : "ROWS",
                       WriteBound(frame.start, "UNBOUNDED PRECEDING", "CURRENT ROW"),
                       WriteBound(frame.end, "UNBOUNDED FOLLOWING", frame.is_range ? "CURRENT ROW" : "0 FOLLOWING"));
  }

  std::string WriteBound(const plan::FrameBound& bound, std::string_view unbounded, std::string_view current) const {
    if (bound.offset.is_null()) return std::string(unbounded);
    const int sign = SignOfOffset(bound.offset, frame.offset_type);
    if (sign == 0) return std::string(current);
    return WriteDistance(bound.offset, sign) + (sign < 0 ? " PRECEDING" : " FOLLOWING");
  }

  std::string WriteDistance(const Value& offset, int sign) const {
    if (!shift.empty()) {
      const Value step(descending ? -offset.integer() : offset.integer());
      return fmt::format("abs({0}(make_timestamptz({1}), {2}) - {1})", shift, key,
                         duck::Literal(step, frame.offset_type));
    }
    std::string distance = fmt::format("abs({})", duck::Literal(offset, frame.offset_type));
    // DuckDB adds the distance to a row's position without regard to overflow.
    if (!frame.is_range) return fmt::format("least({}, {})", distance, int64_t{1} << 62);
    if (key_type.IsDatetime() && frame.offset_type.Is(TypeId::kYearMonthInterval)) {
      return fmt::format("to_months({})", distance);
    }
    if (!key_type.IsFloating()) return distance;
    // A distance does not move NaN, infinity or a huge number, and then DuckDB misses some of the row's peers. For a
    // distance of NULL it takes them all.
    return fmt::format("CASE WHEN {0} {1} {2} <> {0} THEN {2} END", key, (sign < 0) == descending ? '+' : '-',
                       distance);
  }
};

/// Writes the order and the frame of a window whose RANGE frame has an offset.
std::string WriteRange(const plan::Expression& window, ExpressionWriter& writer) {
  const auto& call = std::get<plan::WindowCall>(window.node);
  const plan::Settings& settings = std::get<plan::AggregateCall>(window.children[0]->node).call.settings;
  const plan::ExpressionPtr& key = window.children.back();
  FrameWriter frame{.frame = *call.frame, .key_type = key->type, .descending = call.order[0].descending};
  if (key->type.Is(TypeId::kTimestamp) && !TimeZone::Get(settings.time_zone).is_utc()) {
    // Days and months count on the zone's clocks, so each row has a distance of its own, in microseconds.
    frame.key = fmt::format("epoch_us({})", writer.Write(key));
    frame.shift = kernels::RegisterKernel(writer.database(), "shift_timestamp", {key->type, call.frame->offset_type},
                                          TypeId::kLong, settings);
  } else {
    frame.key = RangeKey(writer.Write(key), key->type, call.frame->offset_type);
  }
  return " ORDER BY " + OrderSql(frame.key, call.order[0]) + frame.Write();
}

}  // namespace

std::string WriteOver(const plan::Expression& window, ExpressionWriter& writer) {
  const auto& call = std::get<plan::WindowCall>(window.node);
  const auto keys = std::span(window.children).subspan(1);
  std::vector<std::string> partitions;
  for (const plan::ExpressionPtr& key : keys.first(call.partition_count)) {
    partitions.push_back(writer.ComputedKey(writer.Write(key), key->type));
  }
  std::string text = partitions.empty() ? "" : fmt::format("PARTITION BY {}", fmt::join(partitions, ", "));
  if (call.frame && HasRangeOffset(*call.frame)) {
    text += WriteRange(window, writer);
  } else {
    if (!call.order.empty()) text += " ORDER BY " + writer.WriteOrder(keys.subspan(call.partition_count), call.order);
    if (call.frame) text += FrameWriter{.frame = *call.frame}.Write();
  }
  return fmt::format(" OVER ({})", text);
}

}  // namespace mlv::engine
