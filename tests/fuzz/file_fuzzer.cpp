// Any bytes must either be refused as a file, or give rows that all fit the columns that the survey found. The first
// byte chooses the options, and the rest is the file. Run it with tools/fuzz.sh.

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <iostream>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/error_code.h"
#include "duck/database.h"
#include "formats/input.h"
#include "formats/text_feed.h"
#include "require.h"

namespace mlv::formats {
namespace {

InputRequest RequestChosenBy(char choice) {
  static const std::vector<std::map<std::string, std::string>> kOptions{
      {},
      {{"header", "false"}, {"quote", ""}},
      {{"header", "true"}, {"columnNameOfCorruptRecord", "bad"}, {"multiLine", "false"}},
      {{"delimiter", "||"}, {"escape", "\\"}, {"comment", "#"}, {"nullValue", "NA"}},
      {{"skipRows", "1"}, {"skipLastRows", "1"}, {"ignoreTrailingWhiteSpace", "true"}},
      {{"dateFormat", "yyyyMMdd"}, {"timestampFormat", "d.M.yy HH:mm"}, {"timeZone", "CET"}, {"decimalMark", ","}},
  };
  const size_t number = static_cast<unsigned char>(choice) % 16;
  InputRequest request{.options = ParseReadOptions(kOptions[number < kOptions.size() ? number : 0])};
  const Schema columns{{"a", TypeId::kInt},
                       {"b", DataType::Decimal(9, 2)},
                       {"c", TypeId::kFloat},
                       {"d", TypeId::kDate},
                       {"m", DataType::Map(TypeId::kString, TypeId::kLong)},
                       {"s", DataType::Struct({{"a", DataType::Array(TypeId::kTimestamp)}})}};
  if (number == 6) request.known = columns;
  if (number == 7) request.declared = columns;
  if (number == 6 || number == 7) request.columns = ColumnRule::kGrow;
  return request;
}

/// The path of a file in memory.
std::string WriteFile(std::string_view content) {
  static const int kFile = memfd_create("input", 0);
  Require(ftruncate(kFile, 0) == 0 && pwrite(kFile, content.data(), content.size(), 0) == std::ssize(content));
  return fmt::format("/proc/self/fd/{}", kFile);
}

void ReadAllRows(duck::Database& database, const InputRequest& request, const Input& input, bool through_duckdb) {
  const auto& source = dynamic_cast<const engine::FileSource&>(*input.rows->As<plan::Scan>()->table);
  const auto* rows = std::get_if<engine::FedRows>(&source.content());
  if (rows == nullptr) return;
  Inspection inspection(database, request);
  dynamic_cast<const TextFeed&>(*rows->feed).Check(inspection, {true});
  if (through_duckdb) duck::Connection(database).Query("SELECT * FROM " + rows->sql);
}

void ReadFile(char choice, std::string_view content) {
  static duck::Database database({.threads = 1});
  InputRequest request = RequestChosenBy(choice);
  request.files = {{.path = WriteFile(content), .label = "input"}};
  bool is_accepted = false;
  try {
    const Input input = InspectInput(database, request);
    is_accepted = true;
    // A query costs as much as several surveys, so only some inputs get one.
    ReadAllRows(database, request, input, /*through_duckdb=*/content.size() % 8 == 0);
  } catch (const Error& error) {
    const bool is_fault = is_accepted || error.code() == ErrorCode::kInternal;
    if (is_fault) std::cerr << error.Describe() << '\n';
    Require(!is_fault);
  }
}

}  // namespace
}  // namespace mlv::formats

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size > 0) mlv::formats::ReadFile(data[0], {data + 1, size - 1});
  return 0;
}
