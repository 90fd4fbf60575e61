#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/inspection.h"
#include "formats/values/column_typer.h"

namespace mlv::formats {

/// The columns of an input. They start as the known ones, and grow by the request's ColumnRule as files are matched.
class ColumnSet {
 public:
  explicit ColumnSet(Inspection& inspection);

  /// Returns the position of each of a file's columns in the set. A sparse file, as JSON is, may lack any column, and
  /// may add one even if it is not the first file.
  std::vector<size_t> Match(const DataFile& file, const std::vector<std::string>& names, bool is_sparse = false);
  /// Notes the header of a file without rows. Its columns count only if no other file names any.
  void Suggest(const DataFile& file, const std::vector<std::string>& names);
  /// Adds a STRING column that no file has, and returns its position. Does nothing for an empty name.
  std::optional<size_t> AddExtra(const std::string& name);
  /// Adds or refuses the declared columns that no file has. Call it after the last file.
  void Finish();

  std::vector<TypedColumn>& columns() { return columns_; }
  /// Returns the columns, followed by any path column.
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
  /// The keys of both maps are NameKeys.
  std::map<std::string, size_t> positions_;
  std::map<std::string, Field> declared_;
  std::vector<bool> is_in_files_;
  std::string first_file_;
  DataFile suggester_;
  std::vector<std::string> suggestion_;
};

/// Returns the name with underscores for the characters that Delta does not allow without column mapping.
std::string StorableName(std::string_view name);
/// Returns a key that is equal for names which mean the same column.
std::string NameKey(std::string_view name);
std::set<std::string> NameKeys(const std::vector<std::string>& names);

}  // namespace mlv::formats
