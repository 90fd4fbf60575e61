#include "view/history/growing_columns.h"

#include <fmt/format.h>

#include "base/error_code.h"
#include "base/text.h"
#include "base/widening.h"

namespace mlv::view {
namespace {

/// `parent` is the path that leads to the fields, with its last dot.
Schema GrowFields(Schema kept, const Schema& coming, const std::string& parent) {
  for (const Field& field : coming) {
    const std::optional<size_t> index = FindField(kept, field.name);
    if (!index) {
      kept.push_back({.name = field.name, .type = field.type});
      continue;
    }
    DataType& type = kept[*index].type;
    const std::string path = parent + Quote(field.name);
    if (type.IsNested() && type.id() == field.type.id()) {
      type = type.WithFields(GrowFields(type.fields(), field.type.fields(), path + "."));
    } else if (const std::optional<DataType> wider = WiderType(type, field.type)) {
      type = *wider;
    } else if (!type.Is(TypeId::kString)) {
      throw Error({.code = ErrorCode::kSchemaMismatch,
                   .message = fmt::format("the column {} is {} in the table's other rows, and would be {} in these",
                                          path, type.ToSql(), field.type.ToSql()),
                   .hint = "Convert it with CAST in the query, or give it another name."});
    }
  }
  return kept;
}

}  // namespace

Schema GrowColumns(Schema kept, const Schema& coming) { return GrowFields(std::move(kept), coming, ""); }

}  // namespace mlv::view
