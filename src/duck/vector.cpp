#include "duck/vector.h"

#include <algorithm>
#include <array>
#include <new>

#include "base/error.h"
#include "duck/handle_internal.h"

namespace mlv::duck {
namespace {

duckdb_vector AsVector(void* handle) { return static_cast<duckdb_vector>(handle); }

/// Bytes in each value of a type that is stored as an integer; 0 for other types.
uint8_t IntegerWidth(duckdb_type type) {
  switch (type) {
    case DUCKDB_TYPE_BOOLEAN:
    case DUCKDB_TYPE_TINYINT:
      return 1;
    case DUCKDB_TYPE_SMALLINT:
      return 2;
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_DATE:
    case DUCKDB_TYPE_SQLNULL:
      return 4;
    case DUCKDB_TYPE_BIGINT:
    case DUCKDB_TYPE_UBIGINT:
    case DUCKDB_TYPE_TIMESTAMP:
    case DUCKDB_TYPE_TIMESTAMP_TZ:
      return 8;
    case DUCKDB_TYPE_HUGEINT:
      return 16;
    default:
      return 0;
  }
}

template <typename Cell>
void CopyCells(const Vector& from, Vector& to, std::span<const uint32_t> rows, size_t offset) {
  const Cell* source = from.data<Cell>();
  Cell* target = to.data<Cell>();
  for (const uint32_t row : rows) {
    if (row == kNoRow || from.IsNull(row)) {
      to.SetNull(offset++);
    } else {
      std::memcpy(&target[offset++], &source[row], sizeof(Cell));
    }
  }
}

}  // namespace

void CopyValues(duckdb_vector from, duckdb_vector to, std::span<const uint32_t> rows, size_t offset) {
  const std::unique_ptr<std::remove_pointer_t<duckdb_selection_vector>, void (*)(duckdb_selection_vector)> selection(
      duckdb_create_selection_vector(rows.size()), duckdb_destroy_selection_vector);
  std::ranges::copy(rows, duckdb_selection_vector_get_data_ptr(selection.get()));
  duckdb_vector_copy_sel(from, to, selection.get(), rows.size(), 0, offset);
}

Vector::Vector(void* handle) : handle_(handle) {
  const LogicalType type(duckdb_vector_get_column_type(AsVector(handle)));
  const duckdb_type id = duckdb_get_type_id(type.get());
  width_ = IntegerWidth(id == DUCKDB_TYPE_DECIMAL ? duckdb_decimal_internal_type(type.get()) : id);
  switch (id) {
    case DUCKDB_TYPE_BOOLEAN:
      layout_ = Layout::kBoolean;
      break;
    case DUCKDB_TYPE_DECIMAL:
      layout_ = Layout::kDecimal;
      break;
    case DUCKDB_TYPE_FLOAT:
      layout_ = Layout::kFloat;
      break;
    case DUCKDB_TYPE_DOUBLE:
      layout_ = Layout::kDouble;
      break;
    case DUCKDB_TYPE_VARCHAR:
    case DUCKDB_TYPE_BLOB:
      layout_ = Layout::kText;
      break;
    case DUCKDB_TYPE_LIST:
    case DUCKDB_TYPE_MAP:
      layout_ = Layout::kList;
      children_.emplace_back(duckdb_list_vector_get_child(AsVector(handle)));
      break;
    case DUCKDB_TYPE_STRUCT:
      layout_ = Layout::kStruct;
      for (idx_t index = 0; index < duckdb_struct_type_child_count(type.get()); ++index) {
        children_.emplace_back(duckdb_struct_vector_get_child(AsVector(handle), index));
      }
      break;
    default:
      if (width_ == 0) ThrowInternal("a query gave a column of a type that Spark lacks");
  }
  Reload();
}

void Vector::Reload() {
  data_ = duckdb_vector_get_data(AsVector(handle_));
  validity_ = duckdb_vector_get_validity(AsVector(handle_));
  if (layout_ != Layout::kStruct) return;
  for (Vector& child : children_) child.Reload();
}

void Vector::SetNull(size_t row) {
  if (validity_ == nullptr) {
    duckdb_vector_ensure_validity_writable(AsVector(handle_));
    Reload();
  }
  validity_[row / 64] &= ~(uint64_t{1} << (row % 64));
  // DuckDB reads the fields of a NULL struct without looking at the struct.
  if (layout_ != Layout::kStruct) return;
  for (Vector& child : children_) child.SetNull(row);
}

void Vector::SetText(size_t row, std::string_view text) {
  duckdb_unsafe_vector_assign_string_element_len(AsVector(handle_), row, text.empty() ? "" : text.data(), text.size());
}

void Vector::Share(const Vector& from, std::span<const uint32_t> rows, size_t offset) {
  if (!children_.empty()) {
    CopyNested(from, rows, offset);
  } else if (is_text() || width_ == sizeof(Int128)) {
    CopyCells<std::array<uint64_t, 2>>(from, *this, rows, offset);
  } else if (width_ == sizeof(int64_t) || layout_ == Layout::kDouble) {
    CopyCells<int64_t>(from, *this, rows, offset);
  } else if (width_ == sizeof(int32_t) || layout_ == Layout::kFloat) {
    CopyCells<int32_t>(from, *this, rows, offset);
  } else if (width_ == sizeof(int16_t)) {
    CopyCells<int16_t>(from, *this, rows, offset);
  } else {
    CopyCells<int8_t>(from, *this, rows, offset);
  }
}

void Vector::CopyNested(const Vector& from, std::span<const uint32_t> rows, size_t offset) {
  // DuckDB's copy has no notion of a missing row, so any other stands in for it until it is set to NULL.
  if (const auto present = std::ranges::min_element(rows); present != rows.end() && *present != kNoRow) {
    std::vector<uint32_t> copied(rows.begin(), rows.end());
    std::ranges::replace(copied, kNoRow, *present);
    CopyValues(AsVector(from.handle_), AsVector(handle_), copied, offset);
    *this = Vector(handle_);
  }
  for (size_t index = 0; index < rows.size(); ++index) {
    if (rows[index] == kNoRow) SetNull(offset + index);
  }
}

bool Vector::IsStoredAs(const DataType& type) const {
  const LogicalType own(duckdb_vector_get_column_type(AsVector(handle_)));
  return ToDataType(own.get(), "") == ToDataType(ToLogicalType(type).get(), "");
}

size_t Vector::CountNestedBytes(size_t row) const {
  const auto items = layout_ == Layout::kList ? data<duckdb_list_entry>()[row] : duckdb_list_entry{row, 1};
  size_t bytes = 0;
  for (const Vector& child : children_) {
    for (size_t index = 0; index < items.length; ++index)
      bytes += sizeof(StoredText) + child.CountOutOfLineBytes(items.offset + index);
  }
  return bytes;
}

Value Vector::Get(size_t row) const {
  if (IsNull(row)) return {};
  Value::Items items;
  switch (layout_) {
    case Layout::kBoolean:
      return Value(data<bool>()[row]);
    case Layout::kInteger:
      return Value(static_cast<int64_t>(GetWide(row)));
    case Layout::kDecimal:
      return Value::Decimal(GetWide(row));
    case Layout::kFloat:
    case Layout::kDouble:
      return Value(GetFloating(row));
    case Layout::kText:
      return Value(GetText(row));
    case Layout::kList: {
      const duckdb_list_entry entry = data<duckdb_list_entry>()[row];
      items.reserve(entry.length);
      for (size_t index = 0; index < entry.length; ++index) items.push_back(children_[0].Get(entry.offset + index));
      break;
    }
    case Layout::kStruct:
      items.reserve(children_.size());
      for (const Vector& child : children_) items.push_back(child.Get(row));
      break;
  }
  return Value(std::move(items));
}

void Vector::Set(size_t row, const Value& value) {
  if (value.is_null()) {
    SetNull(row);
    return;
  }
  switch (layout_) {
    case Layout::kBoolean:
      data<bool>()[row] = value.boolean();
      break;
    case Layout::kInteger:
      SetWide(row, value.integer());
      break;
    case Layout::kDecimal:
      SetWide(row, value.unscaled());
      break;
    case Layout::kFloat:
    case Layout::kDouble:
      SetFloating(row, value.floating());
      break;
    case Layout::kText:
      SetText(row, value.text());
      break;
    case Layout::kList:
      SetList(row, value.items());
      break;
    case Layout::kStruct:
      for (size_t index = 0; index < children_.size(); ++index) children_[index].Set(row, value.items()[index]);
      break;
  }
}

void Vector::SetList(size_t row, const Value::Items& items) {
  const idx_t offset = duckdb_list_vector_get_size(AsVector(handle_));
  if (duckdb_list_vector_reserve(AsVector(handle_), offset + items.size()) == DuckDBError) throw std::bad_alloc();
  duckdb_list_vector_set_size(AsVector(handle_), offset + items.size());
  data<duckdb_list_entry>()[row] = {.offset = offset, .length = items.size()};
  children_[0].Reload();
  for (size_t index = 0; index < items.size(); ++index) children_[0].Set(offset + index, items[index]);
}

Batch ViewChunk(duckdb_data_chunk chunk) {
  Batch batch{.size = duckdb_data_chunk_get_size(chunk)};
  const idx_t count = duckdb_data_chunk_get_column_count(chunk);
  batch.columns.reserve(count);
  for (idx_t index = 0; index < count; ++index) batch.columns.emplace_back(duckdb_data_chunk_get_vector(chunk, index));
  return batch;
}

Row Batch::GetRow(size_t row) const {
  Row values;
  values.reserve(columns.size());
  for (const Vector& column : columns) values.push_back(column.Get(row));
  return values;
}

}  // namespace mlv::duck
