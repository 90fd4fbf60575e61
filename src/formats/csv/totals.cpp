#include "formats/csv/totals.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace mlv::formats {
namespace {

constexpr std::string_view kWordsForTotal =
    "total totals totale totali totales totais totaux totaal totalt subtotal sum summe summa suma soma somma somme "
    "gesamt gesamtsumme gesamtergebnis insgesamt zusammen zwischensumme ergebnis eindtotaal razem ogółem celkem spolu "
    "összesen yhteensä "
    "toplam ukupno skupaj kokku jumlah итого итог всего разом усього общо σύνολο 合计 总计 合計 総計 總計 합계 총계 "
    "المجموع الإجمالي कुल รวม";

enum class TotalsLabel : uint8_t {
  kNone,
  kWithin,  // "Total général", but also "Total Recall".
  kAtEnd,   // "Total", "Grand total:".
};

TotalsLabel ReadTotalsLabel(std::string_view text) {
  static const std::vector<std::string_view> kWords = Split(kWordsForTotal, ' ');
  std::string label = ToLower(text.substr(0, text.find_first_of(":(")));
  std::ranges::replace_if(label, [](char byte) { return byte == '*' || byte == '-' || byte == '.'; }, ' ');
  const std::vector<std::string_view> words = Split(Trim(label), ' ');
  const auto is_total = [](std::string_view word) { return std::ranges::count(kWords, word) > 0; };
  if (std::ranges::none_of(words, is_total)) return TotalsLabel::kNone;
  return is_total(words.back()) ? TotalsLabel::kAtEnd : TotalsLabel::kWithin;
}

/// The label is the first cell that is text.
TotalsLabel FindTotalsLabel(const ComparedRow& row) {
  const auto cell = std::ranges::find_if(row.cells, &ComparedCell::is_text);
  return cell == row.cells.end() ? TotalsLabel::kNone : ReadTotalsLabel(cell->text);
}

/// A number that is not zero, and the sum of the others in its column, both read with one decimal mark.
struct SumCheck {
  const NumberExtent& own;
  const NumberExtent& others;

  bool IsNear(double total, double share) const { return std::abs(own.sum - total) <= share * std::abs(own.sum); }

  /// Fractions may have been rounded after they were added up, each by up to half a unit either way.
  bool AddsUp() const {
    constexpr double kErrorOfDoubles = 1e-11;
    const double rounding = own.scale > 0 ? std::pow(10.0, -own.scale) * std::sqrt(others.addends) * 0.6 : 0;
    return others.addends > 0 && IsNear(others.sum, kErrorOfDoubles + std::min(rounding / std::abs(own.sum), 0.001));
  }

  /// The more digits and addends a sum has, the less likely it is to be right by chance.
  int64_t Weight() const {
    constexpr int64_t kMostForAddends = 3;
    if (others.addends < 2 || !AddsUp()) return 0;
    double digits = std::round(std::abs(own.sum) * std::pow(10.0, own.needed_scale));
    while (digits >= 10 && std::fmod(digits, 10) == 0) digits /= 10;
    const auto digit_count = static_cast<int64_t>(std::log10(std::clamp(digits, 1.0, 1e15))) + 1;
    return digit_count + (others.addends == 2 ? 0 : std::min(others.addends - 1, kMostForAddends));
  }
};

/// Makes a check for each decimal mark with which the cell and most of its column are numbers.
std::vector<SumCheck> SumChecksOf(const ComparedCell& cell) {
  std::vector<SumCheck> checks;
  for (size_t mark = 0; mark < cell.own.numbers.size(); ++mark) {
    const SumCheck check{cell.own.numbers.at(mark), cell.others.numbers.at(mark)};
    if (check.own.addends > 0 && check.others.count * 2 > cell.others.total) checks.push_back(check);
  }
  return checks;
}

/// Whether the number is the third step of a series. In 10, 20, 30 it is the sum of the others only by chance.
bool IsThirdStep(const ComparedCell& cell, const SumCheck& check) {
  const auto is_first_step = [&](double other) { return check.IsNear(3 * other, 1e-9); };
  return check.others.addends == 2 && std::ranges::any_of(cell.neighbours, is_first_step);
}

int64_t WeightOfSum(const ComparedCell& cell) {
  int64_t weight = 0;
  for (const SumCheck& check : SumChecksOf(cell)) {
    if (!IsThirdStep(cell, check)) weight = std::max(weight, check.Weight());
  }
  return weight;
}

/// Whether the cell is blank or text, where every other row has a value or a number.
bool BreaksPattern(const ComparedCell& cell, const ComparedRow& row) {
  return cell.is_blank() ? cell.others.total == row.other_rows : cell.is_text() && cell.is_in_typed_column();
}

/// Whether anything confirms a label of totals. There is a company named Total, so the label alone is not enough.
bool ConfirmsLabel(const ComparedRow& row, TotalsLabel label) {
  // Rows may have been hidden or rounded, and subtotals count everything a second time.
  constexpr double kRoughShare = 0.02;
  bool has_sums = false;
  for (const ComparedCell& cell : row.cells) {
    for (const SumCheck& check : SumChecksOf(cell)) {
      has_sums = true;
      if (check.AddsUp()) return true;
      const bool is_rough_sum = check.IsNear(check.others.sum, kRoughShare) ||
                                (check.others.addends > 2 && check.IsNear(check.others.sum / 2, 1e-6));
      if (label == TotalsLabel::kAtEnd && is_rough_sum) return true;
    }
  }
  if (label != TotalsLabel::kAtEnd) return false;
  // Amounts such as $5 are text, and cannot be added up.
  const auto is_amount = [](const ComparedCell& cell) { return cell.own.lookalikes.count > 0; };
  return (!has_sums && std::ranges::any_of(row.cells, is_amount)) ||
         (row.other_rows > 1 &&
          std::ranges::any_of(row.cells, [&](const ComparedCell& cell) { return BreaksPattern(cell, row); }));
}

/// Whether the sums alone show a row of totals, where no label says so.
bool HasConvincingSums(const ComparedRow& row) {
  constexpr int64_t kWeightOfOddStart = 2;
  constexpr int64_t kEnoughAtEnd = 3;
  constexpr int64_t kEnoughElsewhere = 5;
  constexpr int64_t kEnoughForOneColumn = 6;
  // A row that starts with a date or an id like the others is one of them.
  const ComparedCell& start = row.cells[0];
  if (!start.is_blank() && !start.is_text() && start.is_in_typed_column() && WeightOfSum(start) == 0) return false;
  size_t numbers = 0;
  size_t sums = 0;
  int64_t weight = 0;
  int64_t heaviest = 0;
  for (const ComparedCell& cell : row.cells) {
    const int64_t own = WeightOfSum(cell);
    numbers += SumChecksOf(cell).empty() ? 0 : 1;
    sums += own > 0 ? 1 : 0;
    weight += own;
    heaviest = std::max(heaviest, own);
  }
  if (sums == 0) return false;
  if (BreaksPattern(start, row)) weight += kWeightOfOddStart;
  // Among very many columns, a few small numbers add up by chance.
  return (sums * 2 >= numbers || heaviest >= kEnoughForOneColumn) &&
         weight >= (row.is_last ? kEnoughAtEnd : kEnoughElsewhere);
}

}  // namespace

bool IsLabelOfTotals(std::string_view text) { return ReadTotalsLabel(text) == TotalsLabel::kAtEnd; }

bool HasSumOfOthers(const ComparedRow& row) {
  return std::ranges::any_of(row.cells, [](const ComparedCell& cell) {
    return std::ranges::any_of(SumChecksOf(cell), [](const SumCheck& check) { return check.Weight() > 0; });
  });
}

bool IsLabelledAsTotals(const ComparedRow& row) { return FindTotalsLabel(row) == TotalsLabel::kAtEnd; }

bool LooksLikeTotals(const ComparedRow& row) {
  if (row.other_rows == 0) return false;
  const TotalsLabel label = FindTotalsLabel(row);
  return (label != TotalsLabel::kNone && ConfirmsLabel(row, label)) || HasConvincingSums(row);
}

}  // namespace mlv::formats
