#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/inspection.h"
#include "formats/values/column_typer.h"

namespace mlv::formats {

/// The columns of an input, which grow from the known ones by the request's rule as files are matched to them.
class ColumnSet {
 public:
  explicit ColumnSet(Inspection& inspection);

  /// The position of each of a file's columns. A sparse file may lack any, and need not be the first to have one.
  std::vector<size_t> Match(const DataFile& file, const std::vector<std::string>& names, bool is_sparse = false);
  /// For a file without rows, whose columns count only if nothing else names any.
  void Suggest(const DataFile& file, const std::vector<std::string>& names);
  /// Adds a STRING column that no file has, unless the name is empty.
  std::optional<size_t> AddExtra(const std::string& name);
  /// Call it after the last file. Adds or refuses declared columns that no file has.
  void Finish();

  std::vector<TypedColumn>& columns() { return columns_; }
  /// The schema includes the path column.
  Schema ToSchema() const;

 private:
  size_t Place(const DataFile& file, const std::string& name, bool may_add);
  size_t Add(const std::string& name, const DataType& type);
  void RequireHeader(const DataFile& file, const std::vector<std::string>& names) const;
  void RequireAll(const DataFile& file, const std::vector<size_t>& positions) const;
  void AddUnseenDeclared();
  bool IsCorruptRecordColumn(std::string_view name) const;

  Inspection& inspection_;
  const InputRequest& request_;
  std::vector<TypedColumn> columns_;
  /// Both by NameKey.
  std::map<std::string, size_t> positions_;
  std::map<std::string, Field> declared_;
  std::vector<bool> is_in_files_;
  std::string first_file_;
  DataFile suggester_;
  std::vector<std::string> suggestion_;
};

/// A name that Delta allows without column mapping.
std::string StorableName(std::string_view name);
/// Equal for names that mean the same column.
std::string NameKey(std::string_view name);

}  // namespace mlv::formats
