#include "engine/embedded/stored_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "delta/columns.h"
#include "duck/database.h"
#include "engine/embedded/file_scan.h"

namespace mlv::engine {
namespace {

/// A field of a Parquet file. A list has its element as its one child, and a map has a struct of a key and a value.
struct FileField {
  std::string name;
  std::optional<int64_t> id;
  std::vector<FileField> children;

  bool operator==(const FileField&) const = default;
};

/// One element of a footer's schema, which lists the tree of fields depth first.
struct SchemaElement {
  FileField field;
  int64_t child_count = 0;
  bool is_list_or_map = false;
  bool is_repeated = false;
};

/// Reads the schema in each file's footer. The result is keyed by path.
std::map<std::string, std::vector<SchemaElement>> ReadSchemaElements(std::span<const std::string> paths,
                                                                     duck::Database& database) {
  // A change may list one file twice.
  const std::set<std::string> distinct(paths.begin(), paths.end());
  const std::string select = fmt::format(
      "SELECT file_name, name, CAST(field_id AS BIGINT), CAST(coalesce(num_children, 0) AS BIGINT), "
      "coalesce(converted_type IN ('LIST', 'MAP', 'MAP_KEY_VALUE'), false), "
      "coalesce(repetition_type = 'REPEATED' AND column_id > 0, false) FROM parquet_schema({}) ORDER BY column_id",
      ExactFileList(std::vector(distinct.begin(), distinct.end())));
  std::map<std::string, std::vector<SchemaElement>> elements;
  for (const Row& row : duck::Connection(database).QueryAround("", select)) {
    elements[row[0].text()].push_back(
        {.field =
             FileField{.name = row[1].text(), .id = row[2].is_null() ? std::nullopt : std::optional(row[2].integer())},
         .child_count = row[3].integer(),
         .is_list_or_map = row[4].boolean(),
         .is_repeated = row[5].boolean()});
  }
  return elements;
}

/// Removes the first field and its descendants from the front of `elements`, and returns them as a tree.
FileField TakeField(std::span<const SchemaElement>& elements) {
  const SchemaElement& element = elements.front();
  elements = elements.subspan(1);
  FileField field = element.field;
  while (std::ssize(field.children) < element.child_count && !elements.empty()) {
    field.children.push_back(TakeField(elements));
  }
  // Parquet spells a list as groups around its element, which are no fields of their own.
  if (field.children.size() == 1 && (element.is_list_or_map || element.is_repeated)) {
    field.children = std::vector(field.children.front().children);
  }
  return element.is_repeated ? FileField{.name = field.name, .id = field.id, .children = {field}} : field;
}

const FileField* FindInFile(const Field& wanted, const FileField& parent, bool by_id) {
  const auto find = [&](const auto& matches) {
    const auto found = std::ranges::find_if(parent.children, matches);
    return found == parent.children.end() ? nullptr : &*found;
  };
  // The fields within a user-defined type have no ids in any table.
  if (const auto id = by_id ? delta::FindFieldId(wanted) : std::nullopt) {
    return find([&](const FileField& field) { return field.id == id; });
  }
  if (const FileField* exact = find([&](const FileField& field) { return field.name == wanted.name; })) return exact;
  return find([&](const FileField& field) { return EqualsIgnoreCase(field.name, wanted.name); });
}

DataType TypeAsStored(const DataType& type, const FileField& stored, bool by_id);

Schema FieldsAsStored(Schema fields, const FileField& parent, bool by_id) {
  for (size_t index = 0; index < fields.size(); ++index) {
    Field& field = fields[index];
    if (const FileField* stored = FindInFile(field, parent, by_id)) {
      field.name = stored->name;
      field.type = TypeAsStored(field.type, *stored, by_id);
    } else {
      // The field is absent. It gets a dummy name, since its own may belong to a field with another id in this file.
      field.name = fmt::format("_mlv_absent_{}", index);
    }
  }
  return fields;
}

DataType TypeAsStored(const DataType& type, const FileField& stored, bool by_id) {
  if (!type.IsNested() || stored.children.empty()) return type;
  if (type.Is(TypeId::kStruct)) {
    Schema fields = FieldsAsStored(type.fields(), stored, by_id);
    const auto is_stored = [&](const Field& field) { return FindInFile(field, stored, by_id) != nullptr; };
    // The file still tells which structs are NULL, if one of its fields is read. Any type can be read as text.
    if (std::ranges::none_of(type.fields(), is_stored)) {
      fields.push_back({.name = stored.children.front().name, .type = TypeId::kString});
    }
    return DataType::Struct(std::move(fields));
  }
  const std::vector<FileField>& parts = type.Is(TypeId::kMap) ? stored.children.front().children : stored.children;
  Schema fields = type.fields();
  for (size_t index = 0; index < std::min(fields.size(), parts.size()); ++index) {
    fields[index].type = TypeAsStored(fields[index].type, parts[index], by_id);
  }
  return type.WithFields(std::move(fields));
}

bool HasCaseBeyondAscii(const Field& field) {
  std::string others = field.name;
  std::erase_if(others, [](char byte) { return IsAscii({&byte, 1}); });
  return ToLower(others) != ToUpper(others) || std::ranges::any_of(field.type.fields(), HasCaseBeyondAscii);
}

int64_t CountStructFields(const DataType& type) {
  int64_t count = type.Is(TypeId::kStruct) ? std::ssize(type.fields()) : 0;
  for (const Field& field : type.fields()) count += CountStructFields(field.type);
  return count;
}

/// Each field takes the next id, so the highest id tells how many fields there have ever been.
bool MayHaveDroppedFields(const delta::Metadata& metadata) {
  const auto highest = metadata.properties.find("delta.columnMapping.maxColumnId");
  return highest == metadata.properties.end() ||
         ParseInteger(highest->second) != CountStructFields(DataType::Struct(metadata.schema));
}

}  // namespace

bool MayHaveOtherNames(const delta::Metadata& metadata, const Schema& stored, FileOrigin origin) {
  if (origin == FileOrigin::kOursAsRead) return false;
  const delta::ColumnMapping mapping = delta::ColumnMappingOf(metadata);
  if (mapping == delta::ColumnMapping::kId) return true;
  if (origin == FileOrigin::kUnknown && std::ranges::any_of(stored, HasCaseBeyondAscii)) return true;
  const auto has_struct = [](const Field& column) { return column.type.Contains(TypeId::kStruct); };
  return mapping == delta::ColumnMapping::kName && std::ranges::any_of(stored, has_struct) &&
         MayHaveDroppedFields(metadata);
}

std::vector<NamedFiles> GroupByStoredNames(const delta::Metadata& metadata, const Schema& stored,
                                           std::span<const delta::AddFile* const> files,
                                           std::span<const std::string> paths, duck::Database& database) {
  const bool by_id = delta::ColumnMappingOf(metadata) == delta::ColumnMapping::kId;
  const auto schemas = ReadSchemaElements(paths, database);
  std::vector<NamedFiles> groups;
  FileField previous;
  Schema columns;
  for (size_t position = 0; position < paths.size(); ++position) {
    std::span<const SchemaElement> elements = schemas.at(paths[position]);
    const FileField root = TakeField(elements);
    if (by_id && std::ranges::none_of(root.children, [](const FileField& column) { return column.id.has_value(); })) {
      throw Error(ErrorCode::kInvalidFile,
                  fmt::format("the table maps its columns by id, but its data file {} has no field ids",
                              files[position]->path));
    }
    // Most files have the fields of the one before them.
    if (root != previous) {
      columns = FieldsAsStored(stored, root, by_id);
      previous = root;
    }
    auto group =
        std::ranges::find_if(groups, [&](const NamedFiles& known) { return HaveSameColumns(known.columns, columns); });
    if (group == groups.end()) group = groups.insert(group, {.columns = columns});
    group->positions.push_back(position);
  }
  return groups;
}

}  // namespace mlv::engine
