// The block `expressions`.

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "runner/blocks.h"
#include "runner/cells.h"
#include "runner/outcome.h"

namespace mlv::runner {
namespace {

constexpr std::string_view kResultMark = "  = ";
constexpr std::string_view kErrorMark = "  ! ";
constexpr size_t kBatchSize = 100;

struct Entry {
  size_t line = 0;
  size_t line_after_sql = 0;
  std::string sql;
  std::string expected;  // With its mark.
  Outcome outcome;       // Of one column.
};

std::vector<Entry> ReadEntries(const Block& block) {
  std::vector<Entry> entries;
  size_t number = block.line;
  for (const std::string& line : block.body) {
    ++number;
    if (line.starts_with('#')) continue;
    if (!line.starts_with(' ')) {
      entries.push_back({.line = number, .line_after_sql = number + 1, .sql = line});
    } else if (entries.empty() || !entries.back().expected.empty() || entries.back().line_after_sql != number) {
      throw MalformedBlock(fmt::format("line {} is indented, but follows no expression", number));
    } else if (line.starts_with(kResultMark) || line.starts_with(kErrorMark)) {
      entries.back().expected = line;
    } else {
      entries.back().sql += '\n' + line;
      ++entries.back().line_after_sql;
    }
  }
  if (entries.empty() || !block.expected.empty()) throw MalformedBlock("it needs expressions, and takes no '----'");
  return entries;
}

/// Halves a batch that fails, until each error has found its expression.
void Evaluate(std::span<Entry* const> batch, std::string_view source, statements::Session& session) {
  std::string sql;
  for (const Entry* entry : batch) sql += fmt::format("{} {}\n", sql.empty() ? "SELECT" : ",", entry->sql);
  Outcome outcome = RunSql(session, sql.append(source));
  if (!outcome.error && outcome.schema.size() == batch.size()) {
    for (size_t column = 0; column < batch.size(); ++column) {
      batch[column]->outcome.schema = {outcome.schema[column]};
      for (const Lines& cells : outcome.rows) batch[column]->outcome.rows.push_back({cells[column]});
    }
  } else if (batch.size() > 1) {
    Evaluate(batch.first(batch.size() / 2), source, session);
    Evaluate(batch.subspan(batch.size() / 2), source, session);
  } else {
    batch.front()->outcome.error = outcome.error.value_or(Error(ErrorCode::kInternal, "this is not one column"));
  }
}

void EvaluateAll(std::vector<Entry>& entries, std::string_view source, statements::Session& session) {
  std::vector<Entry*> batched;
  for (Entry& entry : entries) {
    if (entry.expected.starts_with(kErrorMark)) {
      Evaluate(std::vector{&entry}, source, session);
    } else {
      batched.push_back(&entry);
    }
  }
  for (size_t first = 0; first < batched.size(); first += kBatchSize) {
    Evaluate(std::span(batched).subspan(first, std::min(kBatchSize, batched.size() - first)), source, session);
  }
}

std::string SpellEntry(const Outcome& outcome, const QueryOptions& options) {
  if (outcome.error) return fmt::format("{}{}", kErrorMark, ErrorCodeName(outcome.error->code()));
  Lines cells;
  if (options.has_names) cells.push_back(SpellText(outcome.schema.front().name));
  cells.push_back(SpellText(outcome.schema.front().type.ToString()));
  for (const Lines& row : outcome.rows) cells.push_back(row.front());
  return fmt::format("{}{}", kResultMark, JoinCells(cells));
}

std::string CheckEntry(const Entry& entry, const std::string& actual, const QueryOptions& options) {
  const Outcome& outcome = entry.outcome;
  if (outcome.error) {
    const bool expects_error = entry.expected.starts_with(kErrorMark);
    if (expects_error && ErrorMatches(SplitWords(entry.expected.substr(kErrorMark.size())), *outcome.error)) return {};
    return fmt::format("expected: {}\n     got: {}", Trim(entry.expected), outcome.error->Headline());
  }
  Schema cells(options.has_names ? 2 : 1, {.type = TypeId::kString});
  cells.resize(cells.size() + outcome.rows.size(), outcome.schema.front());
  return CompareRows({std::string(Trim(entry.expected))}, {std::string(Trim(actual))}, cells, options.tolerance);
}

}  // namespace

void RunExpressions(const Block& block, statements::Session& session, Report& report) {
  const size_t from = std::min(ToUpper(block.header).find(" FROM"), block.header.size());
  const Lines words = SplitWords(block.header.substr(0, from));
  const QueryOptions options = ParseOptions(std::span(words).subspan(1));
  if (options.sorts_rows) throw MalformedBlock("expressions take ORDER BY, and not rowsort");
  const std::string source = block.header.substr(from);

  std::vector<Entry> entries = ReadEntries(block);
  EvaluateAll(entries, source, session);
  for (const Entry& entry : entries) {
    const std::string actual = SpellEntry(entry.outcome, options);
    const std::string problem = CheckEntry(entry, actual, options);
    report.Add(entry.line, fmt::format("SELECT {}{}", entry.sql, source), problem);
    if (problem.empty()) continue;
    report.Suggest({.line = entry.line_after_sql, .length = entry.expected.empty() ? 0U : 1U, .lines = {actual}});
  }
}

}  // namespace mlv::runner
