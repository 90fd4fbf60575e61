#include "server/thrift/row_sets.h"

#include <type_traits>

#include "server/row_stream.h"
#include "server/thrift/types.h"

namespace mlv::server::thrift {
namespace {

/// Takes the next cell from each row.
template <typename Cells>
void FillColumn(Cells& cells, std::vector<std::string_view>& rows) {
  using Cell = decltype(cells.values)::value_type;
  cells.values.resize(rows.size());
  cells.nulls.assign((rows.size() + 7) / 8, '\0');
  for (size_t index = 0; index < rows.size(); ++index) {
    std::string_view& row = rows[index];
    if (TakeNumber<char>(row) == 0) {
      cells.nulls[index / 8] =
          static_cast<char>(static_cast<unsigned char>(cells.nulls[index / 8]) | (1U << (index % 8)));
    } else if constexpr (std::is_same_v<Cell, std::string>) {
      cells.values[index] = TakePiece(row);
    } else if constexpr (std::is_same_v<Cell, double>) {
      cells.values[index] = TakeNumber<double>(row);
    } else {
      cells.values[index] = static_cast<Cell>(TakeNumber<int64_t>(row));
    }
  }
}

// The generated setters copy their argument, so each case selects the union's member with an empty value and then fills
// it.
void TakeColumn(wire::Column& column, TypeId type, std::vector<std::string_view>& rows) {
  switch (type) {
    case TypeId::kBoolean:
      column.__set_booleans({});
      FillColumn(column.booleans, rows);
      return;
    case TypeId::kByte:
      column.__set_bytes({});
      FillColumn(column.bytes, rows);
      return;
    case TypeId::kShort:
      column.__set_shorts({});
      FillColumn(column.shorts, rows);
      return;
    case TypeId::kInt:
      column.__set_integers({});
      FillColumn(column.integers, rows);
      return;
    case TypeId::kLong:
      column.__set_longs({});
      FillColumn(column.longs, rows);
      return;
    case TypeId::kFloat:
    case TypeId::kDouble:
      column.__set_doubles({});
      FillColumn(column.doubles, rows);
      return;
    case TypeId::kBinary:
      column.__set_binaries({});
      FillColumn(column.binaries, rows);
      return;
    default:
      column.__set_texts({});
      FillColumn(column.texts, rows);
  }
}

}  // namespace

wire::ResultSchema DescribeResult(const Schema& schema) {
  wire::ResultSchema result;
  for (const Field& field : schema) {
    wire::ColumnDescription& column = result.columns.emplace_back();
    column.name = field.name;
    column.position = static_cast<int32_t>(result.columns.size());
    wire::PlainType& type = column.type.entries.emplace_back().plain;
    type.id = DescriptionOf(field.type).thrift_id;
    if (!field.type.Is(TypeId::kDecimal)) continue;
    wire::Qualifiers qualifiers;
    qualifiers.by_name["precision"].__set_number(field.type.precision());
    qualifiers.by_name["scale"].__set_number(field.type.scale());
    type.__set_qualifiers(qualifiers);
  }
  return result;
}

std::vector<wire::Column> ColumnsOfRows(std::string_view rows, const Schema& schema) {
  std::vector<std::string_view> rests;
  while (!rows.empty()) rests.push_back(TakePiece(rows));
  std::vector<wire::Column> columns(schema.size());
  for (size_t index = 0; index < schema.size(); ++index) TakeColumn(columns[index], schema[index].type.id(), rests);
  return columns;
}

}  // namespace mlv::server::thrift
