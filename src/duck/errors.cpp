#include <algorithm>
#include <array>
#include <atomic>
#include <optional>

#include "base/error_code.h"
#include "base/row_values.h"
#include "base/scanning.h"
#include "base/text.h"
#include "duck/errors_internal.h"

namespace mlv::duck {
namespace {

constexpr std::string_view kKindEnd = " Error: ";
// DuckDB puts this before the report of an error that arose while an earlier part of the result was being read.
constexpr std::string_view kLateErrorPrefix =
    "Invalid Input Error: Attempting to execute an unsuccessful or closed pending query result\nError: ";
constexpr std::string_view kHintMarker = "\x1fhint: ";
constexpr std::string_view kWithoutValuesMarker = "\x1fwithout values: ";

std::atomic<std::string (*)(std::string_view)> report_explainer = nullptr;

bool Mentions(std::string_view text, std::string_view words) { return text.find(words) != std::string_view::npos; }

/// Takes what follows the last `marker` off the text.
std::string TakeSuffix(std::string_view& text, std::string_view marker) {
  const size_t start = text.rfind(marker);
  if (start == std::string_view::npos) return {};
  std::string suffix(text.substr(start + marker.size()));
  text = text.substr(0, start);
  return suffix;
}

/// An error that arose while rows were computed may quote them, whatever its code.
Error ErrorOnRows(ErrorCode code, std::string message) {
  return Error({.code = code, .message = std::move(message), .without_values = DescribeWithoutValues(code)});
}

std::optional<Error> DecodeError(std::string_view text) {
  const size_t close = text.find("] ");
  if (!text.starts_with('[') || close == std::string_view::npos) return std::nullopt;
  const std::optional<ErrorCode> code = FindErrorCode(text.substr(1, close - 1));
  if (!code) return std::nullopt;
  text.remove_prefix(close + 2);
  const std::string without_values = TakeSuffix(text, kWithoutValuesMarker);
  std::string hint = TakeSuffix(text, kHintMarker);
  return Error({.code = *code,
                .message = std::string(text),
                .hint = std::move(hint),
                .without_values = without_values.empty() ? DescribeWithoutValues(*code) : without_values});
}

/// DuckDB's report without its kind ("Binder Error: ") and without its excerpt of SQL that the user did not write.
std::string_view ReportedCause(std::string_view report) {
  const size_t kind_end = report.find(kKindEnd);
  if (kind_end != std::string_view::npos) report.remove_prefix(kind_end + kKindEnd.size());
  return report.substr(0, report.find("\n\nLINE "));
}

/// DuckDB has no kind of error for a damaged Parquet file, so only the words of its report can tell.
Error ErrorOfQuery(ErrorCode code, const std::string& message) {
  constexpr auto kWordsOfParquetReader = std::to_array<std::string_view>(
      {"parquet", "tprotocol", "know what type", "buffer", "compress", "dictionary", "page", "encoding", "varint"});
  const auto mentions = [text = ToLower(message)](std::string_view words) { return Mentions(text, words); };
  return Error({.code = code,
                .message = message,
                .may_be_file_damage = !mentions(".parquet") && std::ranges::any_of(kWordsOfParquetReader, mentions)});
}

}  // namespace

std::string EncodeError(const Error& error) {
  std::string text = error.Headline() + std::string(kHintMarker) + error.details().hint +
                     std::string(kWithoutValuesMarker) + error.details().without_values;
  std::erase(text, '\0');
  return text;
}

void ExplainReportsBy(std::string (*explain)(std::string_view report)) { report_explainer = explain; }

Error TranslateError(std::string_view report) {
  ConsumePrefix(report, kLateErrorPrefix);
  const auto explain = report_explainer.load();
  const std::string explained = explain != nullptr ? explain(report) : "";
  if (explain != nullptr) report = explained;
  const std::string_view cause = ReportedCause(report);
  if (std::optional<Error> ours = DecodeError(cause)) return *ours;
  const std::string message = ToValidUtf8(Trim(cause));
  if (Mentions(cause, "More than one row returned by a subquery")) {
    return {ErrorCode::kSubqueryTooManyRows, "a subquery that is used as a value gave more than one row"};
  }
  if (cause.starts_with("Failed to read file") && Mentions(cause, "Unsupported compression codec")) {
    return Error({.code = ErrorCode::kUnsupported,
                  .message = message.substr(0, message.rfind(". Supported options")),
                  .hint = "Have it written with snappy, zstd, gzip, brotli or lz4_raw. In Spark, set "
                          "spark.sql.parquet.compression.codec and write the rows again."});
  }
  const auto is_of_kind = [&](std::initializer_list<std::string_view> kinds) {
    return std::ranges::count(kinds, report.substr(0, report.find(kKindEnd))) > 0;
  };
  if (is_of_kind({"INTERRUPT"})) return {ErrorCode::kCancelled, "cancelled"};
  if (is_of_kind({"Out of Memory"}) && Mentions(cause, "max_temp_directory_size")) {
    return Error({.code = ErrorCode::kLimitExceeded,
                  .message = "the query needs more temporary disk space than the limit for spilling",
                  .hint = "Raise --spill-limit or --memory-limit, or set TMPDIR to a disk with more room."});
  }
  if (is_of_kind({"Out of Memory"})) {
    return Error({.code = ErrorCode::kOutOfMemory,
                  .message = message.substr(0, message.find('\n')),
                  .hint = "Raise --memory-limit, or lower --threads."});
  }
  if (is_of_kind({"IO", "HTTP", "Permission"})) return ErrorOfQuery(ErrorCode::kStorage, message);
  if (is_of_kind({"Out of Range"})) return {ErrorCode::kArithmeticOverflow, message};
  if (is_of_kind({"Conversion"})) {
    return {Mentions(cause, "out of range") ? ErrorCode::kCastOverflow : ErrorCode::kCastInvalidInput, message};
  }
  if (is_of_kind({"Not implemented"}))
    return ErrorOnRows(ErrorCode::kUnsupported, "the embedded engine cannot run this query: " + message);
  if (is_of_kind({"Binder", "Catalog", "Parser", "INTERNAL"}))
    return InternalError("the embedded engine refused a query: " + message);
  return ErrorOfQuery(ErrorCode::kExecution, message);
}

}  // namespace mlv::duck
