#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/mismatch_action.h"
#include "delta/actions.h"
#include "lake/object_name.h"
#include "plan/settings.h"

namespace mlv::lake {

/// The version of what LakeViews stores. A view with a higher one than it knows can be read, but not refreshed.
inline constexpr int kFormatVersion = 1;
/// Only a view that keeps history or declares its columns has this one. A program that knew nothing of either would
/// rebuild it wrongly.
inline constexpr int kFormatWithHistory = 2;

// Table properties. LakeViews writes the first two, and users the others.
inline constexpr const char* kFormatProperty = "mlv.format";
inline constexpr const char* kDefinitionProperty = "mlv.definition";
inline constexpr const char* kTagsProperty = "mlv.tags";
inline constexpr const char* kAreaProperty = "mlv.area";
inline constexpr const char* kRefreshProperty = "mlv.refresh";
inline constexpr const char* kSensitiveProperty = "mlv.sensitive";
inline constexpr const char* kChangedFilesProperty = "mlv.changedFiles";
inline constexpr const char* kRepeatedFilesProperty = "mlv.repeatedFiles";
inline constexpr const char* kBadFilesProperty = "mlv.badFiles";
/// Keeps a table or view out of SHOW TABLES.
inline constexpr const char* kPrivateProperty = "mlv.private";
inline constexpr const char* kTargetLagProperty = "mlv.targetLag";
inline constexpr const char* kMaxAgeProperty = "mlv.maxAge";
inline constexpr const char* kOwnerProperty = "mlv.owner";
inline constexpr const char* kEngineProperty = "mlv.engine";
inline constexpr const char* kLayoutProperty = "mlv.layout";
/// Makes CREATE TABLE ... AS a materialized view.
inline constexpr const char* kMaterializedProperty = "mlv.materialized";
inline constexpr const char* kVectorsProperty = "delta.enableDeletionVectors";
/// Says that LakeViews chose that property because the view was large, and that its definition does not declare it.
inline constexpr const char* kAutomaticVectorsProperty = "mlv.automaticDeletionVectors";
/// Only CREATE takes it, and keeps it in the definition.
inline constexpr const char* kPythonProperty = "mlv.python";
// `mlv apply` writes these: the project that declares the view, and the Git commit that last changed it.
inline constexpr const char* kProjectProperty = "mlv.project";
inline constexpr const char* kCommitProperty = "mlv.commit";

struct Constraint {
  std::string name;
  std::string rule;  // SQL, such as "CHECK (total > 0)" or "UNIQUE (id)".
  MismatchAction action = MismatchAction::kFail;

  bool operator==(const Constraint&) const = default;
};

struct UniqueHint {
  std::string name;
  std::vector<std::string> columns;

  bool operator==(const UniqueHint&) const = default;
};

/// A column of the contract that a view's query is held to. All but its name may be empty, and is SQL.
struct DeclaredColumn {
  std::string name;
  std::string type;
  bool nullable = true;
  std::string generated;
  std::string default_value;

  bool operator==(const DeclaredColumn&) const = default;
};

/// A query that adds to a streaming table.
struct Flow {
  /// In lower case. Empty for the flow that stands in the table's own statement.
  std::string name;
  bool is_auto_cdc = false;
  bool is_once = false;
  /// Its SQL as written; see sql::ParseFlow.
  std::string body;
  std::string default_schema;
  plan::Settings settings;

  bool operator==(const Flow&) const = default;
};

/// `FROZEN WHERE`, or a streaming table's flow with `REPLACE WHERE`, whose query is then the definition's.
struct Freeze {
  std::string condition;
  /// For REPLACE WHERE: the name of that flow. The rows that do not meet the condition are then the frozen ones.
  std::optional<std::string> flow;

  bool operator==(const Freeze&) const = default;
};

/// `USING OneLake_Files`.
struct FileClause {
  /// The path among the options, as "Files/..." or else absolute. It may be a folder, a file or a pattern.
  std::string location;
  std::map<std::string, std::string> options;

  bool operator==(const FileClause&) const = default;
};

/// What a materialized or plain view means. Its comment, properties and partitions are kept apart, as a table's are.
struct Definition {
  std::string query;  // Spark SQL, as written. A view of files may have none.
  std::string default_schema;
  /// The lake's name when the view was created. It goes on meaning this lake after the folder is copied or renamed.
  std::string lake_name;
  plan::Settings settings;
  /// The tables and views that the query and the foreign keys name, sorted. Stored so that the graph is known while one
  /// is missing.
  std::vector<ObjectName> sources;
  /// Likewise, the locations of the files that it names in FROM.
  std::vector<std::string> folders;

  // Only a materialized view has this group of fields.
  std::vector<Constraint> constraints;
  std::vector<UniqueHint> hints;
  std::vector<std::string> cluster_by;
  std::optional<FileClause> files;
  /// The binder refuses the query or a check; see spark_only.h.
  bool is_spark_only = false;
  /// Those that the query and the checks call, as the package `lakeviews` encodes them.
  std::string python_functions;
  /// The keys are the names of columns, in lower case.
  std::map<std::string, std::string> column_comments;
  std::vector<DeclaredColumn> declared_columns;
  std::optional<Freeze> freeze;
  bool is_streaming = false;
  /// In order of name.
  std::vector<Flow> flows;
  /// Those of a streaming table that has no columns yet. Its first flow moves them to where any table has them.
  std::vector<std::string> partition_columns;

  /// The columns that a plain view's query had at CREATE, if it has a `*`.
  std::vector<std::string> query_columns;
  /// The new names that a plain view gives to its query's columns. Empty if it keeps them.
  std::vector<std::string> columns;

  /// Whether its rows come from flows, of which it may have none yet, and not from `query`.
  bool takes_flows() const { return is_streaming && !freeze; }
  /// Whether it may have rows that its sources can no longer give.
  bool keeps_history() const { return is_streaming || freeze; }
  /// The nodes of the graph that it reads: its folders, and then its sources.
  std::vector<ObjectName> Inputs() const;

  bool operator==(const Definition&) const = default;
};

/// Whether the letter case of the columns that it reads may change its rows.
bool TurnsNamesIntoValues(const Definition& definition);

/// Returns equal texts for definitions that differ only in descriptions, or in the comments and layout of their SQL.
std::string MeaningOf(Definition definition);

/// Adds the properties that make a table a materialized view.
void StoreDefinition(const Definition& definition, delta::Properties& properties);

/// The properties less those that LakeViews and Delta keep for themselves.
delta::Properties DeclaredProperties(delta::Properties properties);

void SetAutomaticVectors(delta::Properties& view);
/// A new definition that says nothing of deletion vectors keeps those that were chosen for the view which it replaces.
void InheritAutomaticVectors(const delta::Properties& replaced, delta::Properties& view);

/// Whether the view's own property says that its values must stay out of messages. A view can also inherit that; see
/// view/sensitivity.h. Throws kInvalidProperty.
bool IsMarkedSensitive(const delta::Properties& view);
/// Makes an error that arose on sensitive rows fit to be shown.
Error WithholdValues(const Error& error);

bool IsPrivate(const delta::Properties& object);

/// Whether Microsoft Fabric keeps the table as one of its own materialized lake views.
bool IsManagedByFabric(const delta::Properties& table);
/// Throws kViewIsReadOnly if so.
void RefuseManagedByFabric(const delta::Properties& table, std::string_view name);

/// Throws kInvalidProperty for a key that users may not set or unset.
void RefuseReservedProperty(std::string_view key);

}  // namespace mlv::lake
