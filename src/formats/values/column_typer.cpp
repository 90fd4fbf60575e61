#include "formats/values/column_typer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "formats/values/number_types.h"

namespace mlv::formats {
namespace {

constexpr size_t kPoint = 0;
constexpr size_t kComma = 1;
// Card numbers have fourteen digits or more; times in milliseconds have thirteen.
constexpr int kIdentifierDigits = 14;

/// The topic includes the delimiter, since a file with semicolons says nothing about the numbers in one with commas.
std::string MarkTopic(const ColumnPart& part, std::string_view column = {}) {
  return fmt::format("mark {} {}", part.style->delimiter, ToLower(column));
}

std::string OrderTopic(std::string_view column = {}) { return "order " + ToLower(column); }

/// Returns the reading, 0 or 1, that fits more values, or nothing for a tie.
std::optional<size_t> BetterReading(int64_t first, int64_t second) {
  return first == second ? std::nullopt : std::optional<size_t>(first > second ? 0 : 1);
}

/// Between commas, "1,2" is as likely a list as a number.
bool MayBeLists(const ColumnPart& part) {
  const NumberExtent& numbers = part.profile->numbers[kComma];
  return part.style->delimiter == "," && numbers.has_short_fractions && !numbers.has_groups;
}

template <typename Count>
bool HoldsOnly(const TypedColumn& column, Count count) {
  return std::ranges::all_of(
      column.parts, [&](const ColumnPart& part) { return std::invoke(count, *part.profile) == part.profile->total; });
}

/// Returns the kind of type that fits all values, without its size.
TypeId FamilyOf(const TypedColumn& column, const ColumnProfile& all) {
  if (all.total == 0) return TypeId::kString;
  if (all.booleans == all.total) return TypeId::kBoolean;
  const NumberExtent& numbers = all.numbers[kPoint];
  const bool is_only_words = numbers.has_specials && numbers.significant_digits == 0;
  if (all.codes.count == 0 && !is_only_words && HoldsOnly(column, &ColumnProfile::MostNumbers)) return TypeId::kDecimal;
  return all.cut_times.count == 0 && HoldsOnly(column, &ColumnProfile::MostDates) ? TypeId::kDate : TypeId::kString;
}

/// Whether Spark would leave the column as text. Its queries parse such values themselves, and would get other results
/// from a column that is already parsed.
bool IsTextInSpark(const DataType& family, const ColumnProfile& all, bool is_json, const ReadOptions& options) {
  if (family.IsNumeric())
    return !options.decimal_mark && (all.numbers[kPoint].count < all.total || all.numbers[kPoint].has_groups);
  const DateReader reader(options);
  return family.IsDatetime() && !reader.has_patterns() && !reader.order() && (is_json || all.has_local_dates);
}

/// Returns the type that Spark would infer, unless that would change a digit.
DataType TypeInSpark(const DataType& own, const NumberExtent& numbers, bool is_json) {
  if (own.IsIntegral()) return is_json ? TypeId::kLong : own;
  return numbers.scale > 0 && SurelyHolds(TypeId::kDouble, numbers) ? TypeId::kDouble : own;
}

bool IsOfJson(const TypedColumn& column) { return !column.parts.empty() && column.parts[0].style->delimiter.empty(); }

/// Explains why a column stays text. Returns "" for one that nobody would take for anything else.
std::string WhyText(const ColumnProfile& all, OptionStyle style) {
  // The notes of a view are stored in the ledger, which must hold no value of a row.
  const auto example = [&](const Tally& values) { return style == OptionStyle::kFlags ? values.example : "a value"; };
  const int64_t others = all.total - all.texts.count - all.lookalikes.count;
  if (all.total == 0 || all.texts.count > others) return {};
  if (all.codes.count > 0) return fmt::format("{} is a code that would lose its first character", example(all.codes));
  if (all.cut_times.count > 0) return fmt::format("{} is finer than a microsecond", example(all.cut_times));
  if (others == all.total) return "it mixes numbers, dates or booleans, or ways to write them";
  return fmt::format("{} is not a plain number such as 1234.5 or a date such as 2024-05-17",
                     example(all.texts.count > 0 ? all.texts : all.lookalikes));
}

[[noreturn]] void RefuseAmbiguous(const TypedColumn& column, const ColumnPart& part, const Tally& values,
                                  std::string_view doubt, const std::string& hint) {
  const std::string rest = fmt::format(" in column {} {}, and no other value tells which", Quote(column.name), doubt);
  Cause cause(values.example + rest);
  cause.without_values = "a value" + rest;
  FileBytes(*part.style->file).RefuseAt(values.offset, cause, hint);
}

}  // namespace

void ColumnTyper::Learn(const TypedColumn& column) {
  const bool is_open = column.type.Is(TypeId::kNull);
  for (const ColumnPart& part : column.parts) {
    const ColumnProfile& values = *part.profile;
    const auto mark = BetterReading(values.numbers[kPoint].count, values.numbers[kComma].count);
    if (mark && values.MostNumbers() == values.total &&
        (column.type.IsNumeric() || (is_open && values.codes.count == 0 && IsPlausible(column, part, *mark)))) {
      part.style->conventions.Add(MarkTopic(part), *mark);
      for (const std::string& topic : {MarkTopic(part), MarkTopic(part, column.name)}) conventions_.Add(topic, *mark);
    }
    const auto order = BetterReading(values.dates[0], values.dates[1]);
    if (order && values.MostDates() == values.total && (is_open || column.type.IsDatetime())) {
      part.style->conventions.Add(OrderTopic(), *order);
      for (const std::string& topic : {OrderTopic(), OrderTopic(column.name)}) conventions_.Add(topic, *order);
    }
  }
}

void ColumnTyper::AssignType(TypedColumn& column) {
  ColumnProfile all;
  for (ColumnPart& part : column.parts) {
    all.Merge(*part.profile);
    part.spelling = {.allows_groups = !part.style->delimiter.empty(), .is_declared = column.is_declared};
  }
  const bool is_open = column.type.Is(TypeId::kNull);
  const DataType family = is_open ? DataType(FamilyOf(column, all)) : column.type;
  const ReadOptions& options = inspection_.options();
  if (is_open &&
      (!options.infer_schema || (options.infers_as_spark && IsTextInSpark(family, all, IsOfJson(column), options)))) {
    column.type = TypeId::kString;
  } else if (family.IsNumeric()) {
    AssignNumericType(column, all);
  } else if (family.IsDatetime()) {
    AssignDatetimeType(column, all);
  } else if (is_open && family.Is(TypeId::kString)) {
    KeepAsText(column, WhyText(all, inspection_.request().option_style));
  } else if (!IsTextType(family)) {
    column.type = family;
    for (ColumnPart& part : column.parts) {
      part.needs_check = (family.Is(TypeId::kBoolean) ? part.profile->booleans : 0) < part.profile->total;
    }
  }
}

void ColumnTyper::InferNumbers(TypedColumn& column, const NumberExtent& numbers) {
  const bool is_as_spark = inspection_.options().infers_as_spark;
  const bool is_plain_csv = !IsOfJson(column) && !numbers.has_groups && !numbers.has_exponents;
  if (is_plain_csv && !is_as_spark && numbers.scale == 0 && numbers.whole_digits >= kIdentifierDigits) {
    KeepAsText(column, fmt::format("numbers of {} digits are taken for identifiers", numbers.whole_digits));
    return;
  }
  column.type = TypeForNumbers(numbers);
  if (is_as_spark) column.type = TypeInSpark(column.type, numbers, IsOfJson(column));
  if (column.type.Is(TypeId::kString)) KeepAsText(column, "no numeric type holds all of its digits");
}

void ColumnTyper::AssignNumericType(TypedColumn& column, const ColumnProfile& all) {
  const bool is_open = column.type.Is(TypeId::kNull);
  NumberExtent numbers;
  bool has_commas = false;
  for (ColumnPart& part : column.parts) {
    const size_t mark = ChooseMark(column, part);
    const NumberExtent& own = part.profile->numbers.at(mark);
    if (is_open && (own.count < part.profile->total || !IsPlausible(column, part, mark))) {
      KeepAsText(column, fmt::format("the marks among its digits may not be those of a number. If they are, give {}, "
                                     "or its type in {}",
                                     inspection_.Option("decimalMark"), inspection_.SchemaOption()));
      return;
    }
    part.spelling.decimal_mark = mark == kComma ? ',' : '.';
    has_commas = has_commas || (mark == kComma && own.scale > 0 && !inspection_.options().decimal_mark);
    numbers.Merge(own);
  }
  if (is_open) {
    InferNumbers(column, numbers);
    if (column.type.Is(TypeId::kString)) return;
  } else if (MayWiden(column)) {
    const bool was_int = column.type.Is(TypeId::kInt);
    column.type = WidenForNumbers(column.type, numbers);
    if (was_int && inspection_.options().infers_as_spark) column.type = TypeInSpark(column.type, numbers, false);
  }
  if (has_commas) inspection_.Note(fmt::format("Column {} was read with a decimal comma.", Quote(column.name)));
  if (numbers.has_groups)
    inspection_.Note(fmt::format("Column {} was read with marks between thousands.", Quote(column.name)));
  for (ColumnPart& part : column.parts) {
    const NumberExtent& own = part.profile->numbers.at(part.spelling.decimal_mark == ',' ? kComma : kPoint);
    part.spelling.checks_digits = column.type.IsFloating() && !column.is_declared && !SurelyHolds(column.type, own);
    part.needs_check = own.count < part.profile->total || !SurelyHolds(column.type, own) ||
                       (all.codes.count > 0 && !column.is_declared) || (own.has_groups && !part.spelling.allows_groups);
  }
}

void ColumnTyper::AssignDatetimeType(TypedColumn& column, const ColumnProfile& all) {
  if (column.type.Is(TypeId::kNull) || (MayWiden(column) && column.type.Is(TypeId::kDate))) {
    column.type = all.has_times ? TypeId::kTimestamp : TypeId::kDate;
  }
  const bool is_given = DateReader(inspection_.options()).order().has_value();
  for (ColumnPart& part : column.parts) {
    const ColumnProfile& values = *part.profile;
    const size_t order = ChooseOrder(column, part);
    part.spelling.date_order = static_cast<DateOrder>(order);
    part.needs_check = values.dates.at(order) < values.total || values.cut_times.count > 0 ||
                       (column.type.Is(TypeId::kDate) && values.has_times) ||
                       (column.type.Is(TypeId::kTimestampNtz) && values.has_zones);
    if (!is_given && (values.dates[0] != values.dates[1] || values.ambiguous_dates.count > 0)) {
      inspection_.Note(
          fmt::format("Column {} was read with the {} first.", Quote(column.name), order == 0 ? "day" : "month"));
    }
  }
  if (all.cut_times.count > 0) {
    inspection_.Note(fmt::format("The times in column {} are cut to microseconds.", Quote(column.name)));
  }
}

std::optional<size_t> ColumnTyper::RecallMark(const TypedColumn& column, const ColumnPart& part) const {
  const std::optional<size_t> in_column = conventions_.Find(MarkTopic(part, column.name));
  std::optional<size_t> elsewhere = part.style->conventions.Find(MarkTopic(part));
  if (!elsewhere && !in_column) elsewhere = conventions_.Find(MarkTopic(part));
  // The marks in another column may be those of versions or lists, so they do not overrule the custom of the delimiter.
  const bool has_commas = part.profile->numbers[kComma].scale > 0;
  const std::string& delimiter = part.style->delimiter;
  const bool is_weak = elsewhere == kPoint ? delimiter == ";" && has_commas : delimiter == "," && !has_commas;
  return !elsewhere || is_weak ? in_column : elsewhere;
}

size_t ColumnTyper::ChooseMark(const TypedColumn& column, const ColumnPart& part) const {
  const ColumnProfile& values = *part.profile;
  if (part.style->delimiter.empty()) return kPoint;
  if (const std::optional<char> given = inspection_.options().decimal_mark) return given == ',' ? kComma : kPoint;
  if (const auto better = BetterReading(values.numbers[kPoint].count, values.numbers[kComma].count)) return *better;
  if (values.ambiguous_numbers.count == 0 || values.MostNumbers() < values.total) return kPoint;
  if (const std::optional<size_t> recalled = RecallMark(column, part)) return *recalled;
  const bool expects_commas = part.style->delimiter == ";" || part.style->conventions.Find(MarkTopic(part)) == kComma;
  if (values.numbers[kComma].scale == 0 && !expects_commas) {
    if (part.style->delimiter != ",") {
      inspection_.Note(
          fmt::format("The points in column {} were taken to start fractions. If they separate thousands, give {}.",
                      Quote(column.name), inspection_.Option("decimalMark", ",")));
    }
    return kPoint;
  }
  RefuseAmbiguous(
      column, part, values.ambiguous_numbers, "may have a fraction or a mark between thousands",
      fmt::format("Give {} or {}.", inspection_.Option("decimalMark", "."), inspection_.Option("decimalMark", ",")));
}

size_t ColumnTyper::ChooseOrder(const TypedColumn& column, const ColumnPart& part) const {
  const ColumnProfile& values = *part.profile;
  if (const auto better = BetterReading(values.dates[0], values.dates[1])) return *better;
  if (values.ambiguous_dates.count == 0 || values.MostDates() < values.total) return 0;
  for (const std::optional<size_t> recalled :
       {part.style->conventions.Find(OrderTopic()), conventions_.Find(OrderTopic(column.name)),
        conventions_.Find(OrderTopic())}) {
    if (recalled) return *recalled;
  }
  RefuseAmbiguous(
      column, part, values.ambiguous_dates, "may have the day or the month first",
      fmt::format("Give {} or {}.", inspection_.Option("dateOrder", "dmy"), inspection_.Option("dateOrder", "mdy")));
}

bool ColumnTyper::IsPlausible(const TypedColumn& column, const ColumnPart& part, size_t mark) const {
  constexpr int kDigitsOfThreeGroups = 9;
  const NumberExtent& numbers = part.profile->numbers.at(mark);
  if (inspection_.options().decimal_mark) return true;
  if (numbers.scale > 0) return mark == kPoint || !MayBeLists(part);
  if (!numbers.has_doubtful_groups) return true;
  return mark == kComma && numbers.whole_digits <= kDigitsOfThreeGroups && RecallMark(column, part) == kComma;
}

void ColumnTyper::KeepAsText(TypedColumn& column, const std::string& reason) {
  column.type = TypeId::kString;
  if (!reason.empty()) inspection_.Note(fmt::format("Column {} stays text: {}.", Quote(column.name), reason));
}

bool ColumnTyper::MayWiden(const TypedColumn& column) const {
  const InputRequest& request = inspection_.request();
  return !column.is_declared && request.columns == ColumnRule::kGrow && !request.keeps_types;
}

void RefuseValue(const FileBytes& bytes, size_t offset, std::string_view column, const DataType& type,
                 std::string_view text, OptionStyle style) {
  const std::optional<NumberText> number = type.IsFloating() ? ScanNumber(TrimBlanks(text), '.') : std::nullopt;
  if (number && !number->KeepsDigitsAs(type.id())) {
    bytes.RefuseAt(
        offset,
        Cause::EndingIn(fmt::format("column {} is {}, which cannot hold all digits of ", Quote(column), type.ToSql()),
                        ShowValue(text), "its value"),
        fmt::format("To round such numbers, give the column that type in {}. A DECIMAL would keep them.",
                    style == OptionStyle::kFlags ? "--schema" : "the list of columns"));
  }
  bytes.RefuseAt(
      offset,
      Cause::EndingIn(fmt::format("column {} is {}, which cannot hold ", Quote(column), type.ToSql()), ShowValue(text),
                      "its value"),
      fmt::format("Correct the value, name it with {} if it stands for NULL, or {}.", SpellOption(style, "nullValue"),
                  style == OptionStyle::kFlags ? "load all the files again with --mode replace and another type"
                                               : "declare another type for the column"));
}

}  // namespace mlv::formats
