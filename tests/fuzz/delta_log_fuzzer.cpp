// Any text in a Delta log must either be read or raise an Error, and what was read must survive being written again.
// The first byte says what the rest is: a commit, a schema, a file's statistics or a deletion vector. Run it with
// tools/fuzz.sh.

#include <string>
#include <string_view>

#include "base/error_code.h"
#include "delta/action_json.h"
#include "delta/columns.h"
#include "delta/deletion_vectors.h"
#include "delta/parsed_statistics.h"
#include "delta/schema_string.h"
#include "delta/statistics.h"
#include "require.h"

namespace mlv::delta {
namespace {

/// An Error from `work` is a finding.
template <typename Work>
void RequireNoError(const Work& work) noexcept {
  work();
}

void ReadStatisticsOf(const AddFile& file, const Metadata& metadata) {
  const Schema columns = PhysicalSchema(metadata);
  RequireNoError([&] {
    ReadStatistics(file, columns);
    EstimateRows({&file, 1});
    LoosenStatistics(file.stats, 1);
  });
  ParsedStatistics(metadata).ValuesOf(file);
}

void ReadCommitText(std::string_view text) {
  const Actions actions = ParseActions(std::string(text), "commit").actions;
  RequireNoError(
      [&] { Require(ParseActions(FormatActions(actions), "copy").actions.adds.size() == actions.adds.size()); });
  const storage::Place table = storage::Place::Parse("/table");
  for (const AddFile& file : actions.adds) {
    ReadStatisticsOf(file, actions.metadata.value_or(Metadata()));
    // Only inline vectors are read, since any other could name any file or host.
    if (file.deletion_vector && !VectorPath(table, file.deletion_vector)) ReadDeletedRows(table, file);
  }
}

void ReadSchemaText(std::string_view text) {
  const Schema schema = ReadSchemaString(text);
  RequireNoError([&] { Require(HaveSameColumns(ReadSchemaString(WriteSchemaString(schema)), schema)); });
  PhysicalSchema({.schema = schema, .properties = {{"delta.columnMapping.mode", "name"}}});
}

void ReadStatisticsText(std::string_view text) {
  using enum TypeId;
  static const Metadata kTable{.schema = {{"i", kInt},
                                          {"l", kLong},
                                          {"d", DataType::Decimal(9, 2)},
                                          {"f", kDouble},
                                          {"s", kString},
                                          {"day", kDate},
                                          {"t", kTimestamp},
                                          {"n", kTimestampNtz},
                                          {"o", DataType::Struct({{"i", kByte}})}}};
  ReadStatisticsOf({.stats = std::string(text)}, kTable);
}

void ReadBitmap(std::string_view bytes) {
  const std::optional<RowSet> rows = RowSet::Deserialize(bytes);
  if (rows) Require(RowSet::Deserialize(rows->Serialize()).value().size() == rows->size());
}

}  // namespace
}  // namespace mlv::delta

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size == 0) return 0;
  const std::string_view text(data + 1, size - 1);
  try {
    if (data[0] == 'c') mlv::delta::ReadCommitText(text);
    if (data[0] == 's') mlv::delta::ReadSchemaText(text);
    if (data[0] == 't') mlv::delta::ReadStatisticsText(text);
    if (data[0] == 'v') mlv::delta::ReadBitmap(text);
  } catch (const mlv::Error& error) {
    Require(error.code() != mlv::ErrorCode::kInternal);
  }
  return 0;
}
