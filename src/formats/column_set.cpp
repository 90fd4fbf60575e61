#include "formats/column_set.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"

namespace mlv::formats {

ColumnSet::ColumnSet(Inspection& inspection) : inspection_(inspection), request_(inspection.request()) {
  for (const Field& field : request_.declared) {
    if (!declared_.emplace(NameKey(field.name), field).second) {
      throw Error(ErrorCode::kDuplicateColumn, fmt::format("column {} is declared twice", Quote(field.name)));
    }
  }
  for (const Field& field : request_.known) Add(field.name, field.type);
}

std::vector<size_t> ColumnSet::Match(const DataFile& file, const std::vector<std::string>& names, bool is_sparse) {
  const bool is_open = request_.known.empty() && (is_sparse || first_file_.empty());
  if (request_.columns == ColumnRule::kGrow) RequireHeader(file, names);
  std::vector<size_t> positions;
  std::set<size_t> seen;
  for (const std::string& name : names) {
    positions.push_back(Place(file, name, is_open || request_.columns == ColumnRule::kGrow));
    is_in_files_[positions.back()] = true;
    if (!seen.insert(positions.back()).second) {
      RefuseFile(file.name, "there are two columns named " + Quote(name), "Give each column a name of its own.");
    }
  }
  if (request_.columns == ColumnRule::kSame && !is_sparse) RequireAll(file, positions);
  if (first_file_.empty()) first_file_ = file.name;
  if (request_.on_header && !is_sparse) request_.on_header(file.label, names);
  return positions;
}

void ColumnSet::Suggest(const DataFile& file, const std::vector<std::string>& names) {
  // A single field may be a remark, such as "No data".
  if (names.size() > 1) RequireHeader(file, names);
  inspection_.Note(file, "There are no rows.");
  if (!suggestion_.empty()) return;
  suggester_ = file;
  suggestion_ = names;
}

std::optional<size_t> ColumnSet::AddExtra(const std::string& name) {
  if (name.empty()) return std::nullopt;
  const auto found = positions_.find(NameKey(name));
  const size_t position = found != positions_.end() ? found->second : Add(name, TypeId::kString);
  if (is_in_files_[position] || !columns_[position].type.Is(TypeId::kString)) {
    throw Error(ErrorCode::kInvalidProperty, fmt::format("{} must name a STRING column that the files lack, not {}",
                                                         inspection_.Option("columnNameOfCorruptRecord"), Quote(name)));
  }
  return position;
}

void ColumnSet::Finish() {
  if (columns_.empty() && !suggestion_.empty()) Match(suggester_, suggestion_);
  AddUnseenDeclared();
  if (columns_.empty()) {
    const std::string hint = fmt::format("To name the columns, give {}.", inspection_.SchemaOption());
    if (request_.files.empty())
      throw Error({.code = ErrorCode::kInvalidFile, .message = "there is no file", .hint = hint});
    RefuseFile(request_.files[0].label, "the file is empty", hint);
  }
  if (positions_.contains(NameKey(request_.path_column))) {
    RefuseFile(first_file_, fmt::format("the name {} is kept for each row's file", Quote(request_.path_column)));
  }
  if (request_.columns != ColumnRule::kSubset || first_file_.empty()) return;
  for (size_t position = 0; position < columns_.size(); ++position) {
    if (is_in_files_[position] || IsCorruptRecordColumn(columns_[position].name)) continue;
    inspection_.Note(
        fmt::format("The input has no column {}, so it is NULL in the new rows.", Quote(columns_[position].name)));
  }
}

Schema ColumnSet::ToSchema() const {
  Schema schema;
  for (const TypedColumn& column : columns_) schema.push_back({.name = column.name, .type = column.type});
  if (!request_.path_column.empty()) schema.push_back({.name = request_.path_column, .type = TypeId::kString});
  return schema;
}

size_t ColumnSet::Place(const DataFile& file, const std::string& name, bool may_add) {
  if (const auto found = positions_.find(NameKey(name)); found != positions_.end()) return found->second;
  const std::string storable = StorableName(name);
  if (!may_add && request_.known.empty()) {
    RefuseFile(file.name, fmt::format("unlike {}, it has the column {}", first_file_, Quote(name)),
               "Files that are read together must have the same columns.");
  }
  if (!may_add) {
    const bool is_load = request_.option_style == OptionStyle::kFlags;
    std::string hint =
        name == "_c0" ? fmt::format("The file has no header, so name its columns with {}.", inspection_.SchemaOption())
                      : SuggestNames(storable, FieldNames(request_.known));
    if (hint.empty() && is_load)
      hint = "Add it with --merge-schema or ALTER TABLE ... ADD COLUMNS, or use --mode replace.";
    throw Error({.code = is_load ? ErrorCode::kUnresolvedColumn : ErrorCode::kSchemaMismatch,
                 .message = fmt::format("{}: {} no column {}", file.name,
                                        is_load ? "the table has" : "earlier files have", Quote(name)),
                 .hint = std::move(hint)});
  }
  if (storable != name) {
    inspection_.Note(fmt::format("Column {} is named {}, since Delta allows no blanks or ,;{{}}()= in a name.",
                                 Quote(name), Quote(storable)));
  }
  return Add(storable, TypeId::kNull);
}

size_t ColumnSet::Add(const std::string& name, const DataType& type) {
  const auto declared = declared_.find(NameKey(name));
  const bool is_declared = declared != declared_.end() && !declared->second.type.Is(TypeId::kNull);
  positions_.emplace(NameKey(name), columns_.size());
  columns_.push_back({.name = name, .type = is_declared ? declared->second.type : type, .is_declared = is_declared});
  is_in_files_.push_back(false);
  return columns_.size() - 1;
}

// A file that lacks its header would lose its first row, whose values would be taken for the names of new columns.
void ColumnSet::RequireHeader(const DataFile& file, const std::vector<std::string>& names) const {
  const ReadOptions& options = request_.options;
  if (options.header != true || options.format.value_or(engine::FileFormat::kCsv) != engine::FileFormat::kCsv) return;
  const auto is_expected = [&](const std::string& name) {
    return positions_.contains(NameKey(name)) || declared_.contains(NameKey(name));
  };
  if (columns_.empty() || std::ranges::any_of(names, is_expected)) return;
  RefuseFile(file.name, "its first row names none of the columns of earlier files",
             "Give it a header like theirs, or leave it out.");
}

void ColumnSet::RequireAll(const DataFile& file, const std::vector<size_t>& positions) const {
  if (positions.size() == columns_.size()) return;
  for (size_t position = 0; position < columns_.size(); ++position) {
    if (std::ranges::count(positions, position) > 0 || IsCorruptRecordColumn(columns_[position].name)) continue;
    throw Error(
        {.code = request_.known.empty() ? ErrorCode::kInvalidFile : ErrorCode::kSchemaMismatch,
         .message = fmt::format("{}: unlike {}, it lacks the column {}", file.name,
                                request_.known.empty() ? first_file_ : "earlier files", Quote(columns_[position].name)),
         .hint = request_.option_style == OptionStyle::kFlags
                     ? "Files that are loaded together must have the same columns. Add others with --mode append."
                     : ""});
  }
}

void ColumnSet::AddUnseenDeclared() {
  const bool may_add = columns_.empty() || request_.columns == ColumnRule::kGrow;
  for (const Field& field : request_.declared) {
    if (positions_.contains(NameKey(field.name)) || IsCorruptRecordColumn(field.name)) continue;
    if (!may_add) {
      const std::vector<std::string> names = FieldNames(ToSchema());
      const std::string nearest = SuggestNames(field.name, names);
      throw Error(
          {.code = ErrorCode::kUnresolvedColumn,
           .message = fmt::format("{} names {}, which no file has", inspection_.SchemaOption(), Quote(field.name)),
           .hint = nearest.empty() ? fmt::format("The columns are {}.", QuoteAll(names)) : nearest});
    }
    Add(StorableName(field.name), TypeId::kNull);
  }
}

bool ColumnSet::IsCorruptRecordColumn(std::string_view name) const {
  return EqualsIgnoreCase(name, request_.options.corrupt_record_column);
}

std::string StorableName(std::string_view name) {
  std::string storable(Trim(name));
  const auto is_forbidden = [](char byte) {
    return static_cast<unsigned char>(byte) <= ' ' || std::string_view(",;{}()=").find(byte) != std::string::npos;
  };
  std::ranges::replace_if(storable, is_forbidden, '_');
  return storable;
}

std::string NameKey(std::string_view name) { return ToLower(StorableName(name)); }

std::set<std::string> NameKeys(const std::vector<std::string>& names) {
  std::set<std::string> keys;
  for (const std::string& name : names) keys.insert(NameKey(name));
  return keys;
}

}  // namespace mlv::formats
