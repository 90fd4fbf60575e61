#include "runner/outcome.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error_code.h"
#include "runner/cells.h"

namespace mlv::runner {
namespace {

class Collector : public statements::Output {
 public:
  explicit Collector(Outcome& outcome) : outcome_(outcome) {}

  void BeginResult(const Schema& schema, TimeZone zone) override {
    outcome_.schema = schema;
    outcome_.rows.clear();
    zone_ = zone;
  }
  void AddRow(const Row& row) override {
    Lines& cells = outcome_.rows.emplace_back();
    for (size_t column = 0; column < row.size(); ++column) {
      cells.push_back(SpellValue(row[column], outcome_.schema.at(column).type, zone_));
    }
  }
  void EndResult() override {}
  void Note(std::string_view /*text*/) override {}
  void Warn(std::string_view text) override { outcome_.warnings.emplace_back(text); }

 private:
  Outcome& outcome_;
  TimeZone zone_;
};

// These say that LakeViews lacks something or is at fault, so they stand for no other error of Spark's.
constexpr std::array kNeverSubstitutes = {ErrorCode::kInternal, ErrorCode::kExecution, ErrorCode::kUnresolvedFunction,
                                          ErrorCode::kTableNotFound};

constexpr std::array kOnlyAnalysis = {
    ErrorCode::kSyntax,        ErrorCode::kInvalidLiteral,      ErrorCode::kUnsupportedType,
    ErrorCode::kUnsupported,   ErrorCode::kUnresolvedColumn,    ErrorCode::kAmbiguousReference,
    ErrorCode::kFieldNotFound, ErrorCode::kDuplicateColumn,     ErrorCode::kWrongArgumentCount,
    ErrorCode::kTypeMismatch,  ErrorCode::kColumnCountMismatch, ErrorCode::kMissingAggregation,
    ErrorCode::kInvalidQuery};

constexpr std::array kOnlyRuntime = {ErrorCode::kArithmeticOverflow,  ErrorCode::kDivideByZero,
                                     ErrorCode::kCastInvalidInput,    ErrorCode::kCastOverflow,
                                     ErrorCode::kInvalidArrayIndex,   ErrorCode::kDuplicateMapKey,
                                     ErrorCode::kNullMapKey,          ErrorCode::kCannotParseTimestamp,
                                     ErrorCode::kSubqueryTooManyRows, ErrorCode::kRecursionLimit,
                                     ErrorCode::kUserRaised};

bool IsAmong(ErrorCode code, std::span<const ErrorCode> codes) { return std::ranges::find(codes, code) != codes.end(); }

bool RowsMatch(const std::string& expected, const std::string& actual, const Schema& columns, double tolerance) {
  if (expected == actual) return true;
  const Lines wanted = SplitCells(expected);
  const Lines got = SplitCells(actual);
  if (wanted.size() != columns.size() || got.size() != columns.size()) return false;
  for (size_t column = 0; column < columns.size(); ++column) {
    if (!CellsMatch(wanted[column], got[column], columns[column].type, tolerance)) return false;
  }
  return true;
}

}  // namespace

Outcome RunSql(statements::Session& session, std::string_view sql) {
  Outcome outcome;
  Collector collector(outcome);
  try {
    session.Run(sql, collector);
  } catch (const Error& error) {
    outcome.error = error;
  } catch (const std::exception& exception) {
    outcome.error = Error(ErrorCode::kInternal, exception.what());
  }
  return outcome;
}

bool ErrorMatches(std::span<const std::string> expected, const Error& error) {
  if (expected.empty()) return false;
  const bool is_recorded = expected.size() > 1;
  if (expected.size() > 2 || (is_recorded && expected[1] != "analysis" && expected[1] != "runtime")) {
    throw MalformedBlock("after an error's code, only 'analysis' or 'runtime' may follow");
  }
  const std::optional<ErrorCode> code = FindErrorCode(expected.front());
  if (!is_recorded || (code && *code != ErrorCode::kInternal)) return code == error.code();
  if (IsAmong(error.code(), kNeverSubstitutes)) return false;
  return expected[1] == "analysis" ? !IsAmong(error.code(), kOnlyRuntime) : !IsAmong(error.code(), kOnlyAnalysis);
}

std::string FindMissingText(const Lines& fragments, const std::string& text) {
  for (const std::string& fragment : fragments) {
    if (fragment == "(none)" ? text.empty() : text.find(fragment) != std::string::npos) continue;
    return fmt::format("expected the text: {}\nbut got: {}", fragment, text.empty() ? "(none)" : text);
  }
  return {};
}

std::string CompareRows(const Lines& expected, const Lines& actual, const Schema& columns, double tolerance) {
  constexpr size_t kShownLines = 30;
  Lines diff;
  auto wanted = expected.begin();
  auto got = actual.begin();
  while ((wanted != expected.end() || got != actual.end()) && diff.size() < kShownLines) {
    const auto wanted_left = expected.end() - wanted;
    const auto got_left = actual.end() - got;
    if (wanted_left > 0 && got_left > 0 && RowsMatch(*wanted, *got, columns, tolerance)) {
      ++wanted;
      ++got;
      continue;
    }
    // Taking from the longer side first shows a missing or extra row as one line.
    if (wanted_left >= got_left) diff.push_back("expected: " + *wanted++);
    if (wanted_left <= got_left) diff.push_back("     got: " + *got++);
  }
  if (expected.size() != actual.size()) {
    diff.push_back(fmt::format("({} lines expected, and {} got)", expected.size(), actual.size()));
  }
  return JoinLines(diff);
}

}  // namespace mlv::runner
