#include "ingest/folder/file_columns.h"

#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "formats/column_set.h"

namespace mlv::ingest {

std::vector<PossibleRename> FindPossibleRenames(std::span<const ColumnsOfFile> files, const Schema& columns,
                                                const Schema& known) {
  std::vector<std::string> keys = FieldNames(columns);
  for (std::string& key : keys) key = formats::NameKey(key);
  std::set<std::string> expected = formats::NameKeys(FieldNames(known));
  std::vector<PossibleRename> renames;
  for (const ColumnsOfFile& file : files) {
    PossibleRename rename{.file = file.file};
    for (size_t index = 0; index < columns.size(); ++index) {
      const bool is_there = file.keys.contains(keys[index]);
      if (is_there != expected.contains(keys[index]))
        (is_there ? rename.added : rename.lacking).push_back(columns[index].name);
    }
    expected.insert(file.keys.begin(), file.keys.end());
    if (!rename.lacking.empty() && !rename.added.empty()) renames.push_back(std::move(rename));
  }
  return renames;
}

std::vector<std::string> DescribeLackingColumns(std::span<const ColumnsOfFile> files, const Schema& columns) {
  // Columns that are missing from the same files share one sentence.
  std::map<std::string, std::vector<std::string>> columns_by_files;
  for (const Field& column : columns) {
    const std::string key = formats::NameKey(column.name);
    std::vector<std::string_view> lacking;
    for (const ColumnsOfFile& file : files) {
      if (!file.keys.contains(key)) lacking.emplace_back(file.file);
    }
    if (!lacking.empty()) columns_by_files[formats::NameSomeFiles(lacking[0], lacking.size())].push_back(column.name);
  }
  std::vector<std::string> sentences;
  sentences.reserve(columns_by_files.size());
  for (const auto& [some_files, names] : columns_by_files) {
    sentences.push_back(fmt::format("{} {} missing from {}, and NULL in those rows.", QuoteAll(names),
                                    names.size() == 1 ? "is" : "are", some_files));
  }
  return sentences;
}

}  // namespace mlv::ingest
