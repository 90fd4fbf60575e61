#include "cli/table_printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.h"
#include "cli/terminal.h"

namespace mlv::cli {
namespace {

constexpr size_t kPageRows = 10'000;
constexpr size_t kGap = 2;
/// With no more columns than this, a wrapped line is still easier to read than a line for each value.
constexpr size_t kFewColumns = 4;

struct Span {
  std::string text;
  size_t width = 0;
  Style style = Style::kPlain;
};

/// A cell has a span for each line of its text.
using Cell = std::vector<Span>;
using Cells = std::vector<Cell>;

Cell MakeCell(std::string_view text, Style style) {
  Cell cell;
  for (const std::string_view line : Split(text, '\n')) {
    std::string printable = Printable(line);
    const size_t width = DisplayWidth(printable);
    cell.push_back({.text = std::move(printable), .width = width, .style = style});
  }
  if (cell.empty()) cell.emplace_back();
  return cell;
}

// Marks the line breaks within a value, so that its next line is not taken for the next row.
void MarkLineBreaks(Cell& cell) {
  for (size_t line = 0; line + 1 < cell.size(); ++line) {
    cell[line].text += "↵";
    ++cell[line].width;
  }
}

/// Aligns a page of rows at a time, so that a result of any size fits in memory. Columns only ever widen.
class TablePrinter final : public Printer {
 public:
  explicit TablePrinter(TableLayout layout) : layout_(std::move(layout)) {}

  void AddRow(const Row& row) override {
    ++rows_;
    if (rows_ > layout_.most_rows.value_or(rows_)) return;
    Cells& cells = page_.emplace_back();
    for (size_t column = 0; column < row.size(); ++column) {
      cells.push_back(row[column].is_null() ? MakeCell(layout_.null_text, Style::kDim)
                                            : MakeCell(Text(row, column), Style::kPlain));
    }
    if (page_.size() == kPageRows) PrintPage();
  }

  void EndResult() override {
    PrintPage();
    FlushResults();
    if (printed_rows_ < rows_) {
      ShowNote(fmt::format("(the first {} of {})", WithThousands(printed_rows_), Counted(rows_, "row")));
    } else if (IsTerminal(stdout)) {
      ShowNote("(" + Counted(rows_, "row") + ")");
    }
  }

 private:
  void Begin() override {
    if (std::exchange(has_printed_, true)) WriteResults("\n");
    heading_.clear();
    for (const Field& field : schema()) heading_.push_back(MakeCell(Printable(field.name), Style::kBold));
    widths_.assign(schema().size(), 0);
    Widen(heading_);
    page_.clear();
    rows_ = 0;
    printed_rows_ = 0;
  }

  void Widen(const Cells& cells) {
    for (size_t column = 0; column < cells.size(); ++column) {
      for (const Span& span : cells[column]) widths_[column] = std::max(widths_[column], span.width);
    }
  }

  void PrintPage() {
    // A lone value, such as that of SHOW CREATE, is left fit for copying.
    const bool is_lone_value = rows_ == 1 && widths_.size() == 1;
    for (Cells& cells : page_) {
      if (!is_lone_value) std::ranges::for_each(cells, MarkLineBreaks);
      Widen(cells);
    }
    if (printed_rows_ == 0) {
      as_records_ = !page_.empty() && IsTooWide();
      if (!as_records_) PrintHeading();
    }
    for (const Cells& cells : page_) {
      ++printed_rows_;
      if (as_records_) {
        PrintRecord(cells);
      } else {
        PrintRow(cells);
      }
    }
    page_.clear();
  }

  bool IsTooWide() const {
    const size_t width = std::reduce(widths_.begin(), widths_.end()) + (kGap * widths_.size()) - kGap;
    return widths_.size() > kFewColumns && width > layout_.screen_width.value_or(width);
  }

  void PrintHeading() const {
    Cells rule;
    for (const size_t width : widths_) rule.push_back(MakeCell(std::string(width, '-'), Style::kDim));
    PrintRow(heading_);
    PrintRow(rule);
  }

  void PrintRow(const Cells& cells) const {
    size_t height = 1;
    for (const Cell& cell : cells) height = std::max(height, cell.size());
    for (size_t line = 0; line < height; ++line) PrintLine(cells, line);
  }

  void PrintLine(const Cells& cells, size_t line) const {
    const Span nothing;
    std::string text;
    size_t blanks = 0;  // Written only before text, so that no line ends in padding.
    for (size_t column = 0; column < cells.size(); ++column) {
      const Span& span = line < cells[column].size() ? cells[column][line] : nothing;
      const size_t padding = widths_[column] - span.width;
      const bool aligns_right = schema()[column].type.IsNumeric();
      if (aligns_right) blanks += padding;
      if (!span.text.empty()) text.append(std::exchange(blanks, 0), ' ').append(Styled(span.text, span.style, stdout));
      blanks += (aligns_right ? 0 : padding) + kGap;
    }
    WriteResults(text += '\n');
  }

  void PrintRecord(const Cells& cells) const {
    size_t indent = 0;
    for (const Cell& name : heading_) indent = std::max(indent, name.front().width + kGap);
    std::string text = Styled(fmt::format("-- row {}", WithThousands(printed_rows_)), Style::kDim, stdout) + '\n';
    for (size_t column = 0; column < cells.size(); ++column) {
      const Span& name = heading_[column].front();
      text += Styled(name.text, name.style, stdout);
      size_t blanks = indent - name.width;
      for (const Span& span : cells[column]) {
        text.append(std::exchange(blanks, indent), ' ').append(Styled(span.text, span.style, stdout)) += '\n';
      }
    }
    WriteResults(text);
  }

  TableLayout layout_;
  Cells heading_;
  std::vector<size_t> widths_;
  std::vector<Cells> page_;
  int64_t rows_ = 0;
  int64_t printed_rows_ = 0;
  bool as_records_ = false;
  bool has_printed_ = false;
};

}  // namespace

std::unique_ptr<Printer> MakeTablePrinter(TableLayout layout) {
  return std::make_unique<TablePrinter>(std::move(layout));
}

}  // namespace mlv::cli
