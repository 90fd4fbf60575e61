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

/// The prefix in Databricks's `LIVE.x`. See Catalog::NameOf.
inline constexpr std::string_view kLivePrefix = "live";

/// The name of a table or view, with all parts in lower case. In the graph, a folder has its path as name, and no
/// schema.
struct ObjectName {
  std::string schema;
  std::string name;
  /// Empty for an object of this lake, and otherwise the label of an attached lake; see AttachedLakes.
  std::string lake;

  bool is_attached() const { return !lake.empty(); }
  /// Whether this names the plain view that stores a SQL function; see ast::Function.
  bool is_of_function() const;
  /// Returns the name that the object has in its own lake.
  ObjectName WithoutLake() const { return {.schema = schema, .name = name}; }
  /// Returns the parts of the name, outermost first.
  std::vector<std::string> Parts() const;

  /// "schema.name" or "lake.schema.name", as results and the ledger show it.
  std::string ToString() const;
  /// "`schema`.`name`", as messages show it.
  std::string Quoted() const;
  /// Valid SQL, with backticks only where they are needed.
  std::string ToSql() const;
  /// Like ToSql, but spells the name of the function that this view stores.
  std::string ToFunctionSql() const;

  bool operator==(const ObjectName&) const = default;
  std::strong_ordering operator<=>(const ObjectName& other) const {
    return std::tie(lake, schema, name) <=> std::tie(other.lake, other.schema, other.name);
  }
};

/// Returns a list such as "a.b, c.d".
std::string JoinNames(std::span<const ObjectName> names, std::string_view separator = ", ");

/// Whether the name of a schema or table is safe as one folder's name.
bool IsValidNamePart(std::string_view part);
/// Returns the name of a schema or table in lower case. Throws kInvalidName unless it is valid.
std::string FoldNamePart(std::string_view part);

}  // namespace mlv::lake
