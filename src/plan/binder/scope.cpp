#include "plan/binder/scope.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"

namespace mlv::plan {
namespace {

[[noreturn]] void ThrowAmbiguousName(const Name& first, const Name& second) {
  const bool can_qualify = !first.qualifier.empty() && !second.qualifier.empty() && first.qualifier != second.qualifier;
  const auto qualified = [](const Name& name) {
    return QuoteIfNeeded(name.qualifier.back()) + "." + QuoteIfNeeded(name.name);
  };
  throw Error({.code = ErrorCode::kAmbiguousReference,
               .message = fmt::format("more than one column is called {}", Quote(first.name)),
               .hint = can_qualify ? fmt::format("Write {} or {}.", qualified(first), qualified(second))
                                   : "Give one of them another name with AS."});
}

const Name* FindQualifiedName(const Names& names, std::span<const std::string> qualifier, const std::string& wanted) {
  const Name* found = nullptr;
  for (const Name& name : names) {
    if ((name.hidden && qualifier.empty()) || !EqualsIgnoreCase(name.name, wanted) || !HasQualifier(name, qualifier)) {
      continue;
    }
    if (found != nullptr && !AreEquivalent(found->value, name.value)) ThrowAmbiguousName(*found, name);
    found = &name;
  }
  return found;
}

std::string QuoteParts(std::span<const std::string> parts) {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : ".") + Quote(part);
  return text;
}

std::string HintForUnresolvedName(const Scope* scope, std::span<const std::string> parts) {
  constexpr size_t kMostColumnsListed = 12;
  const auto qualifier = parts.first(parts.size() - 1);
  std::vector<std::string> columns;
  std::vector<std::string> tables;
  for (const Scope* level = scope; level != nullptr; level = level->next) {
    for (const Name& name : *level->names) {
      if (HasQualifier(name, qualifier) && std::ranges::count(columns, name.name) == 0) columns.push_back(name.name);
      if (!name.qualifier.empty() && std::ranges::count(tables, name.qualifier.back()) == 0) {
        tables.push_back(name.qualifier.back());
      }
    }
  }
  if (columns.empty() && !tables.empty()) {
    return fmt::format("No table here is called {}. The query has {}.", QuoteParts(qualifier), QuoteAll(tables));
  }
  std::string suggestion = SuggestNames(parts.back(), columns);
  if (!suggestion.empty() || columns.empty() || columns.size() > kMostColumnsListed) return suggestion;
  return fmt::format("The columns are {}.", QuoteAll(columns));
}

}  // namespace

NameMatch FindName(const Scope* scope, std::span<const std::string> parts) {
  for (const Scope* level = scope; level != nullptr; level = level->next) {
    for (size_t used = parts.size(); used > 0; --used) {
      const Name* name = FindQualifiedName(*level->names, parts.first(used - 1), parts[used - 1]);
      if (name != nullptr) return {.name = name, .parts_used = used};
    }
  }
  return {};
}

void ThrowUnresolvedName(const Scope* scope, std::span<const std::string> parts) {
  throw Error({.code = ErrorCode::kUnresolvedColumn,
               .message = fmt::format("there is no column {}", QuoteParts(parts)),
               .hint = HintForUnresolvedName(scope, parts)});
}

bool HasQualifier(const Name& name, std::span<const std::string> qualifier) {
  return qualifier.size() <= name.qualifier.size() &&
         std::ranges::equal(qualifier, std::span(name.qualifier).last(qualifier.size()), EqualsIgnoreCase);
}

Names NamesOfColumns(const Columns& columns, const std::vector<std::string>& qualifier) {
  Names names;
  names.reserve(columns.size());
  for (const Column& column : columns) {
    names.push_back({.qualifier = qualifier, .name = column.name, .value = MakeReference(column)});
  }
  return names;
}

PlanPtr ProjectNames(PlanPtr input, const Names& names) {
  Expressions values;
  std::vector<std::string> labels;
  for (const Name& name : names) {
    values.push_back(name.value);
    labels.push_back(name.name);
  }
  return MakeProject(std::move(input), std::move(values), labels);
}

}  // namespace mlv::plan
