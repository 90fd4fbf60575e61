#include "engine/files/plain_parquet.h"

#include <parquet_types.h>
#include <snappy.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <optional>
#include <stdexcept>

#include "delta/columns.h"

namespace mlv::engine {
namespace {

static_assert(std::endian::native == std::endian::little, "Numbers are copied as they lie in memory.");

using parquet::Converted;
using parquet::Physical;
using ThriftBuffer = apache::thrift::transport::TMemoryBuffer;
using ThriftProtocol = apache::thrift::protocol::TCompactProtocolT<ThriftBuffer>;

constexpr std::string_view kFileMark = "PAR1";

/// How Parquet stores a type.
struct StoredType {
  Physical::type physical;
  /// The bytes of a number.
  size_t width = 0;
  std::optional<Converted::type> converted;
};

std::optional<StoredType> StoredTypeOf(const DataType& type) {
  switch (type.id()) {
    case TypeId::kBoolean:
      return StoredType{Physical::kBoolean};
    case TypeId::kByte:
      return StoredType{Physical::kInt32, 4, Converted::kInt8};
    case TypeId::kShort:
      return StoredType{Physical::kInt32, 4, Converted::kInt16};
    case TypeId::kInt:
      return StoredType{Physical::kInt32, 4};
    case TypeId::kDate:
      return StoredType{Physical::kInt32, 4, Converted::kDate};
    case TypeId::kLong:
      return StoredType{Physical::kInt64, 8};
    case TypeId::kTimestamp:
    case TypeId::kTimestampNtz:
      return StoredType{Physical::kInt64, 8, Converted::kTimestampMicros};
    case TypeId::kFloat:
      return StoredType{Physical::kFloat, 4};
    case TypeId::kDouble:
      return StoredType{Physical::kDouble, 8};
    case TypeId::kString:
      return StoredType{Physical::kBytes, 0, Converted::kUtf8};
    case TypeId::kBinary:
      return StoredType{Physical::kBytes};
    case TypeId::kDecimal:
      if (type.precision() <= 9) return StoredType{Physical::kInt32, 4, Converted::kDecimal};
      if (type.precision() <= 18) return StoredType{Physical::kInt64, 8, Converted::kDecimal};
      return StoredType{Physical::kFixedBytes, sizeof(Int128), Converted::kDecimal};
    default:
      return std::nullopt;
  }
}

parquet::SchemaElement DescribeColumn(const Field& column) {
  const StoredType stored = StoredTypeOf(column.type).value();
  parquet::SchemaElement element;
  element.name = column.name;
  element.__set_physical(stored.physical);
  element.__set_repetition(parquet::Repetition::kOptional);
  if (stored.converted) element.__set_converted(*stored.converted);
  if (stored.physical == Physical::kFixedBytes) element.__set_fixed_length(static_cast<int32_t>(stored.width));
  if (const auto id = delta::FindFieldId(column)) element.__set_field_id(static_cast<int32_t>(*id));
  if (column.type.Is(TypeId::kDecimal)) {
    element.__set_precision(column.type.precision());
    element.__set_scale(column.type.scale());
  } else if (column.type.IsTimestamp()) {
    parquet::TimestampType timestamp;
    timestamp.is_utc = column.type.Is(TypeId::kTimestamp);
    timestamp.unit.__set_micros({});
    parquet::LogicalType logical;
    logical.__set_timestamp(timestamp);
    element.__set_logical(logical);
  }
  return element;
}

template <typename Struct>
std::string ToThrift(const Struct& value) {
  const auto buffer = std::make_shared<ThriftBuffer>();
  ThriftProtocol protocol(buffer);
  value.write(&protocol);
  return buffer->getBufferAsString();
}

std::string_view TakeBytes(std::string_view& bytes, size_t count) {
  if (count > bytes.size()) throw std::out_of_range("a Parquet file ends early");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

template <typename Struct>
Struct TakeThrift(std::string_view& bytes) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the buffer only observes the bytes.
  auto* start = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
  const auto buffer = std::make_shared<ThriftBuffer>(start, bytes.size());
  ThriftProtocol protocol(buffer);
  Struct value;
  TakeBytes(bytes, value.read(&protocol));
  return value;
}

void AppendLength(std::string& bytes, size_t length) {
  const auto number = static_cast<uint32_t>(length);
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

size_t TakeLength(std::string_view& bytes) {
  uint32_t number = 0;
  std::memcpy(&number, TakeBytes(bytes, sizeof number).data(), sizeof number);
  return number;
}

size_t CountBytesOfBits(size_t bits) { return (bits + 7) / 8; }

/// Appends a bit to a bit-packed string. `index` is the number of bits that were appended before.
void AppendBit(std::string& bytes, size_t index, bool bit) {
  if (index % 8 == 0) bytes += '\0';
  if (bit) bytes.back() = static_cast<char>(static_cast<uint8_t>(bytes.back()) | (1U << (index % 8)));
}

bool BitAt(std::string_view bytes, size_t index) {
  return ((static_cast<uint8_t>(bytes.at(index / 8)) >> (index % 8)) & 1U) != 0;
}

/// Appends the definition levels that start a page: one bit-packed run with a bit for each row, set unless it is NULL.
void AppendPresence(std::string& page, const duck::Vector& values, std::span<const uint32_t> rows) {
  constexpr size_t kMoreDigits = 0x80;
  std::string run;
  size_t header = (CountBytesOfBits(rows.size()) * 2) + 1;
  for (; header >= kMoreDigits; header /= kMoreDigits) run += static_cast<char>(kMoreDigits + (header % kMoreDigits));
  run += static_cast<char>(header);
  for (size_t index = 0; index < rows.size(); ++index) AppendBit(run, index, !values.IsNull(rows[index]));
  AppendLength(page, run.size());
  page += run;
}

/// `index` is the number of values that were appended before.
void AppendValue(std::string& page, size_t index, const StoredType& stored, const duck::Vector& values, size_t row) {
  if (stored.physical == Physical::kBoolean) {
    AppendBit(page, index, values.data<bool>()[row]);
  } else if (stored.physical == Physical::kBytes) {
    AppendLength(page, values.GetText(row).size());
    page += values.GetText(row);
  } else if (values.is_floating()) {
    page.append(values.data<char>() + (row * stored.width), stored.width);
  } else {
    auto digits = std::bit_cast<std::array<char, sizeof(Int128)>>(values.GetWide(row));
    if (stored.physical == Physical::kFixedBytes) std::ranges::reverse(digits);
    page.append(digits.data(), stored.width);
  }
}

/// Reads the page's next value into `row`. Booleans are not removed from the page, since eight share a byte.
void TakeValue(std::string_view& page, size_t index, const StoredType& stored, duck::Vector& values, size_t row) {
  if (stored.physical == Physical::kBoolean) {
    values.data<bool>()[row] = BitAt(page, index);
  } else if (stored.physical == Physical::kBytes) {
    values.SetText(row, TakeBytes(page, TakeLength(page)));
  } else if (values.is_floating()) {
    std::ranges::copy(TakeBytes(page, stored.width), values.data<char>() + (row * stored.width));
  } else {
    // The vector is no wider than the stored number, so the sign need not be extended.
    std::array<char, sizeof(Int128)> digits{};
    std::ranges::copy(TakeBytes(page, stored.width), digits.begin());
    if (stored.physical == Physical::kFixedBytes) std::ranges::reverse(digits);
    values.SetWide(row, std::bit_cast<Int128>(digits));
  }
}

parquet::ColumnChunk AppendChunk(std::string& file, const Field& column, const duck::Vector& values,
                                 std::span<const uint32_t> rows) {
  const StoredType stored = StoredTypeOf(column.type).value();
  std::string page;
  AppendPresence(page, values, rows);
  size_t count = 0;
  for (const uint32_t row : rows) {
    if (!values.IsNull(row)) AppendValue(page, count++, stored, values, row);
  }
  std::string compressed;
  snappy::Compress(page.data(), page.size(), &compressed);
  parquet::PageHeader header;
  header.plain_size = static_cast<int32_t>(page.size());
  header.compressed_size = static_cast<int32_t>(compressed.size());
  header.data.value_count = static_cast<int32_t>(rows.size());
  const std::string head = ToThrift(header);

  parquet::ColumnChunk chunk;
  chunk.metadata.physical = stored.physical;
  chunk.metadata.path = {column.name};
  chunk.metadata.value_count = std::ssize(rows);
  chunk.metadata.plain_size = std::ssize(head) + header.plain_size;
  chunk.metadata.compressed_size = std::ssize(head) + header.compressed_size;
  chunk.metadata.offset = std::ssize(file);
  chunk.metadata.page_counts.emplace_back();
  file.append(head).append(compressed);
  return chunk;
}

}  // namespace

bool HasPlainEncoding(const DataType& type) { return StoredTypeOf(type).has_value(); }

std::string EncodePlainParquet(const Schema& stored, const duck::Batch& batch, std::span<const uint32_t> rows) {
  std::string file(kFileMark);
  parquet::Footer footer;
  footer.created_by = "LakeViews version " MLV_VERSION;
  parquet::SchemaElement& root = footer.schema.emplace_back();
  root.name = "schema";
  root.__set_child_count(static_cast<int32_t>(stored.size()));
  parquet::RowGroup& group = footer.row_groups.emplace_back();
  footer.row_count = group.row_count = std::ssize(rows);
  for (size_t index = 0; index < stored.size(); ++index) {
    footer.schema.push_back(DescribeColumn(stored[index]));
    group.chunks.push_back(AppendChunk(file, stored[index], batch.columns[index], rows));
    group.plain_size += group.chunks.back().metadata.plain_size;
  }
  const std::string metadata = ToThrift(footer);
  file += metadata;
  AppendLength(file, metadata.size());
  return file.append(kFileMark);
}

PlainParquetReader::PlainParquetReader(std::string_view bytes) {
  std::string_view tail = bytes.substr(bytes.size() - kFileMark.size() - sizeof(uint32_t));
  const size_t footer_end = bytes.size() - tail.size();
  std::string_view metadata = bytes.substr(footer_end - TakeLength(tail));
  const auto footer = TakeThrift<parquet::Footer>(metadata);
  row_count_ = static_cast<size_t>(footer.row_count);
  for (const parquet::ColumnChunk& chunk : footer.row_groups.at(0).chunks)
    pages_.push_back(bytes.substr(static_cast<size_t>(chunk.metadata.offset)));
}

duck::Column PlainParquetReader::Read(size_t column, const DataType& type) const {
  std::string_view chunk = pages_.at(column);
  const auto header = TakeThrift<parquet::PageHeader>(chunk);
  const std::string_view compressed = TakeBytes(chunk, static_cast<size_t>(header.compressed_size));
  std::string plain;
  if (!snappy::Uncompress(compressed.data(), compressed.size(), &plain))
    throw std::runtime_error("a page of a Parquet file is damaged");
  std::string_view page = plain;
  const std::string_view run = TakeBytes(page, TakeLength(page));
  const std::string_view presence = run.substr(run.size() - CountBytesOfBits(row_count_));

  const StoredType stored = StoredTypeOf(type).value();
  duck::Column cells(type, row_count_);
  size_t count = 0;
  for (size_t row = 0; row < row_count_; ++row) {
    if (BitAt(presence, row)) {
      TakeValue(page, count++, stored, cells.values(), row);
    } else {
      cells.values().SetNull(row);
    }
  }
  return cells;
}

}  // namespace mlv::engine
