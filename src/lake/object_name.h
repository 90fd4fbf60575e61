#pragma once

#include <compare>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace mlv::lake {

/// The schema of a one-part name. It always exists.
inline constexpr std::string_view kDefaultSchema = "dbo";

/// See Catalog::NameOf.
inline constexpr std::string_view kLivePrefix = "live";

/// A table or view. All parts are in lower case. In the graph, a folder has its path and no schema.
struct ObjectName {
  std::string schema;
  std::string name;
  /// Empty in the lake at hand, and otherwise a label of AttachedLakes.
  std::string lake;

  bool is_attached() const { return !lake.empty(); }
  /// Whether it names the plain view that keeps a function; see ast::Function.
  bool is_of_function() const;
  /// What its own lake calls it.
  ObjectName WithoutLake() const { return {.schema = schema, .name = name}; }
  /// Outermost first.
  std::vector<std::string> Parts() const;

  /// "schema.name" or "lake.schema.name", as results and the ledger show it.
  std::string ToString() const;
  /// "`schema`.`name`", as messages show it.
  std::string Quoted() const;
  /// Valid SQL, with backticks only where they are needed.
  std::string ToSql() const;
  /// The same for the function that such a view keeps.
  std::string ToFunctionSql() const;

  bool operator==(const ObjectName&) const = default;
  std::strong_ordering operator<=>(const ObjectName& other) const {
    return std::tie(lake, schema, name) <=> std::tie(other.lake, other.schema, other.name);
  }
};

/// "a.b, c.d".
std::string JoinNames(std::span<const ObjectName> names, std::string_view separator = ", ");

/// Whether the name of a schema or table is safe as one folder's name.
bool IsValidNamePart(std::string_view part);
/// The name in lower case. Throws kInvalidName unless it is valid.
std::string FoldNamePart(std::string_view part);

}  // namespace mlv::lake
