#include "ingest/folder/file_columns.h"

#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "formats/column_set.h"

namespace mlv::ingest {
namespace {

std::vector<std::string> KeysOf(const Schema& columns) {
  std::vector<std::string> keys;
  keys.reserve(columns.size());
  for (const Field& column : columns) keys.push_back(formats::NameKey(column.name));
  return keys;
}

}  // namespace

std::vector<PossibleRename> FindPossibleRenames(std::span<const ColumnsOfFile> files, const Schema& columns,
                                                const Schema& known) {
  const std::vector<std::string> keys = KeysOf(columns);
  const std::vector<std::string> known_keys = KeysOf(known);
  std::set<std::string> expected(known_keys.begin(), known_keys.end());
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
