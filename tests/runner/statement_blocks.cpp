// The blocks `statement` and `query`.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>

#include "base/environment.h"
#include "base/error_code.h"
#include "lake/lake.h"
#include "runner/blocks.h"
#include "runner/cells.h"
#include "runner/outcome.h"

namespace mlv::runner {
namespace {

/// The words of a header before and after `error`.
struct Header {
  Lines start;
  std::optional<Lines> error;
};

Header ParseHeader(const Block& block) {
  const Lines words = SplitWords(block.header);
  const auto error = std::ranges::find(words, "error");
  if (block.body.empty()) throw MalformedBlock("the block has no SQL");
  if (error == words.end()) return {.start = words};
  return {.start = Lines(words.begin(), error), .error = Lines(error + 1, words.end())};
}

Correction Rewritten(const Block& block, const std::string& header, const Lines& expected) {
  Correction correction{.line = block.line, .length = block.length, .lines = {header}};
  correction.lines.insert(correction.lines.end(), block.body.begin(), block.body.end());
  if (!expected.empty()) correction.lines.emplace_back("----");
  correction.lines.insert(correction.lines.end(), expected.begin(), expected.end());
  return correction;
}

std::string CheckError(const Block& block, const Header& header, const Outcome& outcome, Report& report) {
  const std::string wanted = fmt::format("expected the error {}", fmt::join(*header.error, " "));
  if (!outcome.error) return wanted + ", but it succeeded";
  if (ErrorMatches(*header.error, *outcome.error)) return FindMissingText(block.expected, outcome.error->Describe());
  const std::string_view code = ErrorCodeName(outcome.error->code());
  report.Suggest(Rewritten(block, fmt::format("{} error {}", fmt::join(header.start, " "), code), block.expected));
  return fmt::format("{}, but got\n{}", wanted, outcome.error->Describe());
}

Lines SpellHeading(const Schema& schema, bool has_names) {
  Lines names;
  Lines types;
  for (const Field& field : schema) {
    names.push_back(SpellText(field.name));
    types.push_back(SpellText(field.type.ToString()));
  }
  if (!has_names) return {JoinCells(types)};
  return {JoinCells(names), JoinCells(types)};
}

std::string CheckResult(const Block& block, const QueryOptions& options, const Outcome& outcome, Report& report) {
  if (outcome.error) return outcome.error->Describe();
  if (outcome.schema.empty()) return "it gave no result; make it a statement";
  Lines actual = SpellHeading(outcome.schema, options.has_names);
  const auto heading = static_cast<ptrdiff_t>(actual.size());
  for (const Lines& cells : outcome.rows) actual.push_back(JoinCells(cells));
  Lines expected = block.expected;
  if (options.sorts_rows) {
    std::sort(actual.begin() + heading, actual.end());
    std::sort(expected.begin() + std::min(heading, std::ssize(expected)), expected.end());
  }
  std::string diff = CompareRows(expected, actual, outcome.schema, options.tolerance);
  if (!diff.empty()) report.Suggest(Rewritten(block, block.header, actual));
  return diff;
}

std::string CheckSuccess(const Block& block, const Outcome& outcome) {
  return outcome.error ? outcome.error->Describe() : FindMissingText(block.expected, JoinLines(outcome.warnings));
}

/// Offers the statement to the program that started this one, if MLV_OUTSIDE_WRITER says that it listens.
bool IsRunOutside(const std::string& sql, const lake::Lake& lake) {
  if (!FromEnvironment("MLV_OUTSIDE_WRITER")) return false;
  std::cout << "outside\t" << lake.root().path() << '\t' << sql << '\n' << std::flush;
  std::string answer;
  return std::getline(std::cin, answer) && answer == "done";
}

}  // namespace

void RunStatement(const Block& block, const lake::Lake& lake, statements::Session& session, Report& report) {
  Header header = ParseHeader(block);
  if (std::erase(header.start, "outside") > 0 && IsRunOutside(JoinLines(block.body), lake)) return;
  if (header.start != (header.error ? Lines{"statement"} : Lines{"statement", "ok"})) {
    throw MalformedBlock("write 'statement ok' or 'statement error CODE'");
  }
  const std::string sql = JoinLines(block.body);
  const Outcome outcome = RunSql(session, sql);
  report.Add(block.line, sql, header.error ? CheckError(block, header, outcome, report) : CheckSuccess(block, outcome));
}

void RunQuery(const Block& block, statements::Session& session, Report& report) {
  const Header header = ParseHeader(block);
  const QueryOptions options = ParseOptions(std::span(header.start).subspan(1));
  const std::string sql = JoinLines(block.body);
  const Outcome outcome = RunSql(session, sql);
  report.Add(block.line, sql,
             header.error ? CheckError(block, header, outcome, report) : CheckResult(block, options, outcome, report));
}

}  // namespace mlv::runner
