#include "cli/test_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "base/text.h"
#include "base/value_text.h"
#include "cli/terminal.h"

namespace mlv::cli {
namespace {

using project::testing::RowDiff;

/// Spells a value as SQL does, so that NULL, 'NULL' and 'NULL ' can be told apart.
std::string SpellTestValue(const Value& value, const DataType& type, TimeZone zone) {
  if (value.is_null()) return "NULL";
  if (type.Is(TypeId::kString)) return QuoteString(value.text());
  if (type.Is(TypeId::kBinary))
    return fmt::format("X'{:02X}'",
                       fmt::join(std::vector<unsigned char>(value.text().begin(), value.text().end()), ""));
  if (!type.IsNested()) return FormatValue(value, type, zone);
  std::vector<std::string> items;
  for (const Value& item : value.items()) {
    items.push_back(type.Is(TypeId::kMap)
                        ? SpellTestValue(item.items()[0], type.key(), zone) + " -> " +
                              SpellTestValue(item.items()[1], type.value(), zone)
                        : SpellTestValue(item, type.fields()[type.Is(TypeId::kArray) ? 0 : items.size()].type, zone));
  }
  return type.Is(TypeId::kArray) ? fmt::format("[{}]", fmt::join(items, ", "))
                                 : fmt::format("{{{}}}", fmt::join(items, ", "));
}

/// Lays out both sides of a difference in one order, so that a row stands next to what became of it.
class RowDiffTable {
 public:
  RowDiffTable(const RowDiff& rows, TimeZone zone) : columns_(rows.columns), zone_(zone) {
    std::vector<std::string>& heading = lines_.emplace_back(1);
    for (const Field& column : columns_) heading.push_back(Printable(column.name));
    const std::vector<Row>& missing = rows.missing.examples;
    const std::vector<Row>& unexpected = rows.unexpected.examples;
    const bool is_one_pair = missing.size() == 1 && unexpected.size() == 1;
    for (auto left = missing.begin(), right = unexpected.begin(); left != missing.end() || right != unexpected.end();) {
      const bool has_both = left != missing.end() && right != unexpected.end();
      if (has_both && (is_one_pair || left->front() == right->front())) {
        AddPair(*left++, *right++);
      } else if (has_both ? project::testing::ComesBefore(*left, *right) : left != missing.end()) {
        AddRow("missing", *left++);
      } else {
        AddRow("unexpected", *right++);
      }
    }
  }

  std::string Text() const {
    std::vector<size_t> widths(columns_.size() + 1);
    for (const std::vector<std::string>& line : lines_) {
      for (size_t index = 0; index < line.size(); ++index)
        widths[index] = std::max(widths[index], DisplayWidth(line[index]));
    }
    std::string text;
    for (const std::vector<std::string>& line : lines_) {
      for (size_t index = 0; index < line.size(); ++index)
        text += "  " + line[index] + std::string(widths[index] - DisplayWidth(line[index]), ' ');
      text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
    return text;
  }

 private:
  void AddRow(const char* label, const Row& row) {
    std::vector<std::string>& line = lines_.emplace_back(1, label);
    for (size_t index = 0; index < row.size(); ++index)
      line.push_back(Printable(SpellTestValue(row[index], columns_[index].type, zone_)));
  }

  void AddPair(const Row& missing, const Row& unexpected) {
    AddRow("missing", missing);
    AddRow("unexpected", unexpected);
    std::vector<std::string> marks(1);
    for (size_t index = 0; index < columns_.size(); ++index) {
      const bool matches = project::testing::ValuesMatch(missing[index], unexpected[index], columns_[index].type);
      marks.emplace_back(matches ? 0 : DisplayWidth(lines_.back()[index + 1]), '^');
    }
    lines_.push_back(marks);
  }

  const Schema& columns_;
  TimeZone zone_;
  /// The cells of each line, starting with its label.
  std::vector<std::vector<std::string>> lines_;
};

std::string DrawRowDiff(const RowDiff& rows, TimeZone zone) {
  const int64_t shown = std::ssize(rows.missing.examples) + std::ssize(rows.unexpected.examples);
  if (shown == 0) return "";
  const int64_t rest = rows.missing.count + rows.unexpected.count - shown;
  return RowDiffTable(rows, zone).Text() + (rest > 0 ? fmt::format("  and {} more\n", WithThousands(rest)) : "");
}

}  // namespace

std::string ExplainTest(const project::testing::TestResult& test) {
  std::string text;
  for (const Error& error : test.errors) {
    const std::string description = error.Describe();
    for (const std::string_view line : Split(description, '\n')) text += Printable(line) + '\n';
  }
  for (const project::testing::Mismatch& mismatch : test.mismatches) {
    text += Printable(fmt::format("{}:{}: {}", test.file, mismatch.line, mismatch.message)) + '\n';
    text += DrawRowDiff(mismatch.rows, test.zone);
  }
  return text;
}

std::string CountVerdicts(const project::testing::TestRun& run) {
  using project::testing::Verdict;
  std::string text = WithThousands(run.Count(Verdict::kPassed)) + " passed";
  if (const int64_t count = run.Count(Verdict::kFailed); count > 0)
    text += fmt::format(", {} failed", WithThousands(count));
  if (const int64_t count = run.Count(Verdict::kError) + std::ssize(run.errors); count > 0)
    text += ", " + Counted(count, "error");
  if (const int64_t count = run.Count(Verdict::kSkipped); count > 0)
    text += fmt::format(", {} skipped", WithThousands(count));
  return text;
}

}  // namespace mlv::cli
