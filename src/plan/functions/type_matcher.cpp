#include "plan/functions/type_matcher.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/error.h"
#include "plan/coercion.h"

namespace mlv::plan {
namespace {

/// A set of types that a parameter takes as they are.
struct TypeClass {
  std::string_view name;
  bool (*holds)(const DataType&);
  /// The type to which NULL is cast. If `converts` is set, so is any other type that casts to it implicitly.
  TypeId standard;
  bool converts = false;
};

constexpr auto kTypeClasses = std::to_array<TypeClass>({
    {"any", [](const DataType&) { return true; }, TypeId::kNull},
    {"ordered", IsOrdered, TypeId::kNull},
    {"nested", [](const DataType& type) { return type.IsNested(); }, TypeId::kNull},
    {"numeric", [](const DataType& type) { return type.IsNumeric(); }, TypeId::kDouble, true},
    {"floating", [](const DataType& type) { return type.IsFloating(); }, TypeId::kDouble, true},
    {"integral", [](const DataType& type) { return type.IsIntegral(); }, TypeId::kInt},
    {"smallintegral", [](const DataType& type) { return type.IsIntegral() && !type.Is(TypeId::kLong); }, TypeId::kInt},
    {"decimal", [](const DataType& type) { return type.Is(TypeId::kDecimal); }, TypeId::kDecimal},
    {"anytimestamp", [](const DataType& type) { return type.IsTimestamp(); }, TypeId::kTimestamp, true},
    {"datetime", [](const DataType& type) { return type.IsDatetime(); }, TypeId::kTimestamp, true},
    {"interval", [](const DataType& type) { return type.IsInterval(); }, TypeId::kDayTimeInterval},
    {"yearmonth", [](const DataType& type) { return type.Is(TypeId::kYearMonthInterval); }, TypeId::kYearMonthInterval},
    {"daytime", [](const DataType& type) { return type.Is(TypeId::kDayTimeInterval); }, TypeId::kDayTimeInterval},
    {"days", [](const DataType& type) { return type.IsInterval() && type.last_unit() == IntervalUnit::kDay; },
     TypeId::kDayTimeInterval},
    {"struct", [](const DataType& type) { return type.Is(TypeId::kStruct); }, TypeId::kNull},
});

const TypeClass& FindTypeClass(std::string_view name) {
  const auto* found = std::ranges::find(kTypeClasses, name, &TypeClass::name);
  if (found == kTypeClasses.end()) ThrowInternal("a signature names the unknown type " + std::string(name));
  return *found;
}

std::optional<DataType> ClassTarget(const TypeClass& wanted, const DataType& type) {
  if (wanted.holds(type)) return type;
  const bool converts = type.Is(TypeId::kNull) || (wanted.converts && CanCastImplicitly(type, wanted.standard));
  return converts ? std::optional<DataType>(wanted.standard) : std::nullopt;
}

bool HasSameOuterType(const TypePattern& pattern, const DataType& type) {
  return pattern.type.id() == type.id() && pattern.children.size() == type.fields().size();
}

}  // namespace

bool TypeMatcher::Observe(const TypePattern& pattern, const DataType& type) {
  if (pattern.kind == TypePattern::Kind::kVariable) {
    std::vector<DataType>& seen = observed_[pattern.name];
    if (std::ranges::find(seen, type) != seen.end()) return true;
    seen.push_back(type);
    const auto strings =
        pattern.name >= "T" && pattern.name <= "U" ? StringPromotion::kAllowed : StringPromotion::kRefused;
    const std::optional<DataType> common = CommonType(seen, settings_, strings);
    if (common) variables_[pattern.name] = *common;
    return common.has_value();
  }
  if (pattern.kind != TypePattern::Kind::kNested || !HasSameOuterType(pattern, type)) return true;
  return std::ranges::equal(pattern.children, type.fields(),
                            [&](const TypePattern& child, const Field& field) { return Observe(child, field.type); });
}

std::optional<DataType> TypeMatcher::Target(const TypePattern& pattern, const DataType& type) const {
  switch (pattern.kind) {
    case TypePattern::Kind::kExact:
      return CanCastImplicitly(type, pattern.type) ? std::optional(pattern.type) : std::nullopt;
    case TypePattern::Kind::kClass:
      return ClassTarget(FindTypeClass(pattern.name), type);
    case TypePattern::Kind::kVariable:
      return Instantiate(pattern, {});
    case TypePattern::Kind::kNested:
      return NestedTarget(pattern, type);
    default:
      return std::nullopt;
  }
}

std::optional<DataType> TypeMatcher::NestedTarget(const TypePattern& pattern, const DataType& type) const {
  if (type.Is(TypeId::kNull)) return Instantiate(pattern, {});
  if (!HasSameOuterType(pattern, type)) return std::nullopt;
  Schema fields = type.fields();
  for (size_t index = 0; index < fields.size(); ++index) {
    const std::optional<DataType> target = Target(pattern.children[index], fields[index].type);
    if (!target) return std::nullopt;
    fields[index].type = *target;
  }
  return type.WithFields(std::move(fields));
}

DataType TypeMatcher::Instantiate(const TypePattern& pattern, std::span<const DataType> arguments) const {
  switch (pattern.kind) {
    case TypePattern::Kind::kClass:
      return FindTypeClass(pattern.name).standard;
    case TypePattern::Kind::kVariable:
      return variables_.contains(pattern.name) ? variables_.at(pattern.name) : DataType();
    case TypePattern::Kind::kArgument:
      return arguments[std::stoul(std::string(pattern.name))];
    case TypePattern::Kind::kNested: {
      Schema fields = pattern.type.fields();
      for (size_t index = 0; index < fields.size(); ++index) {
        fields[index].type = Instantiate(pattern.children.at(index), arguments);
      }
      return pattern.type.WithFields(std::move(fields));
    }
    default:
      return pattern.type;
  }
}

}  // namespace mlv::plan
