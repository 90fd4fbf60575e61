#include "duck/row_buffer.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/error.h"
#include "duck/errors_internal.h"
#include "duck/handle_internal.h"
#include "duck/table_functions_internal.h"

namespace mlv::duck {
namespace {

constexpr size_t kBytesOfCell = 16;

std::vector<uint32_t> FirstRows(size_t count) {
  std::vector<uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace

struct RowBuffer::Chunks {
  std::vector<LogicalType> types;
  std::vector<DataChunk> list;

  /// The last chunk, or a new one if that is full.
  duckdb_data_chunk WithRoom() {
    if (list.empty() || duckdb_data_chunk_get_size(list.back().get()) == duckdb_vector_size()) {
      std::vector<duckdb_logical_type> handles;
      handles.reserve(types.size());
      for (const LogicalType& type : types) handles.push_back(type.get());
      list.emplace_back(duckdb_create_data_chunk(handles.data(), handles.size()));
    }
    return list.back().get();
  }
};

RowBuffer::RowBuffer(Schema schema) : schema_(std::move(schema)), chunks_(std::make_unique<Chunks>()) {}

RowBuffer::~RowBuffer() = default;

void RowBuffer::Append(const Batch& batch) { Append(batch, FirstRows(batch.size)); }

void RowBuffer::Append(const Batch& batch, std::span<const uint32_t> rows) {
  if (rows.empty()) return;
  // SQL has no rows without columns, so rows of an empty schema come with one dummy column.
  const auto columns = std::span(batch.columns).first(std::max<size_t>(schema_.size(), 1));
  for (const Vector& column : columns) {
    if (row_count_ == 0)
      chunks_->types.emplace_back(duckdb_vector_get_column_type(static_cast<duckdb_vector>(column.handle())));
    bytes_ += rows.size() * kBytesOfCell;
    if (!column.has_fixed_width()) {
      for (const uint32_t row : rows) bytes_ += column.CountOutOfLineBytes(row);
    }
  }
  row_count_ += std::ssize(rows);
  while (!rows.empty()) {
    duckdb_data_chunk chunk = chunks_->WithRoom();
    const size_t filled = duckdb_data_chunk_get_size(chunk);
    const size_t count = std::min<size_t>(rows.size(), duckdb_vector_size() - filled);
    for (size_t index = 0; index < columns.size(); ++index) {
      CopyValues(static_cast<duckdb_vector>(columns[index].handle()), duckdb_data_chunk_get_vector(chunk, index),
                 rows.first(count), filled);
    }
    duckdb_data_chunk_set_size(chunk, filled + count);
    rows = rows.subspan(count);
  }
}

std::vector<Batch> RowBuffer::Batches() const {
  std::vector<Batch> batches;
  for (const DataChunk& chunk : chunks_->list) batches.push_back(ViewChunk(chunk.get()));
  return batches;
}

/// The table function through which queries read a buffer.
class BufferFunction {
 public:
  static void Bind(duckdb_bind_info call) try {
    const auto buffer = BindToObject<const RowBuffer>(call);
    const std::vector<LogicalType>& types = buffer->chunks_->types;
    for (size_t index = 0; index < std::max<size_t>(buffer->schema_.size(), 1); ++index) {
      const DataType declared = buffer->schema_.empty() ? TypeId::kInt : buffer->schema_[index].type;
      duckdb_bind_add_result_column(call, fmt::format("p{}", index).c_str(),
                                    types.empty() ? ToLogicalType(declared).get() : types[index].get());
    }
    duckdb_bind_set_cardinality(call, static_cast<idx_t>(buffer->row_count_), false);
  } catch (const Error& error) {
    duckdb_bind_set_error(call, EncodeError(error).c_str());
  }

  static void Start(duckdb_init_info call) {
    // Each thread sets up hash tables of its own, which a few rows do not repay.
    constexpr size_t kChunksPerThread = 32;
    const auto& buffer = BoundObject<const RowBuffer>(duckdb_init_get_bind_data(call));
    duckdb_init_set_max_threads(call, 1 + (buffer.chunks_->list.size() / kChunksPerThread));
    duckdb_init_set_init_data(call, new std::atomic<size_t>(0), DeleteState<std::atomic<size_t>>);
  }

  static void Read(duckdb_function_info call, duckdb_data_chunk output) {
    const auto& buffer = BoundObject<const RowBuffer>(duckdb_function_get_bind_data(call));
    const size_t next = (*static_cast<std::atomic<size_t>*>(duckdb_function_get_init_data(call)))++;
    if (next >= buffer.chunks_->list.size()) return;
    duckdb_data_chunk chunk = buffer.chunks_->list[next].get();
    const size_t count = duckdb_data_chunk_get_size(chunk);
    for (size_t index = 0; index < buffer.chunks_->types.size(); ++index) {
      duckdb_vector from = duckdb_data_chunk_get_vector(chunk, index);
      duckdb_vector to = duckdb_data_chunk_get_vector(output, index);
      // A reference would share the vectors within a nested one, which DuckDB may then alter.
      if (index < buffer.schema_.size() && buffer.schema_[index].type.IsNested()) {
        CopyValues(from, to, FirstRows(count), 0);
      } else {
        duckdb_vector_reference_vector(to, from);
      }
    }
    duckdb_data_chunk_set_size(output, count);
  }
};

TableFunction DescribeBufferFunction() {
  return {
      .name = "mlv_rows", .bind = BufferFunction::Bind, .start = BufferFunction::Start, .read = BufferFunction::Read};
}

}  // namespace mlv::duck
