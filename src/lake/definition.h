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

/// The version of the storage format. A view with a newer format than this program knows can be read, but not
/// refreshed.
inline constexpr int kFormatVersion = 1;
/// The format of a view that keeps history or declares its columns. It stops a program that knows neither feature from
/// rebuilding the view wrongly.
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
/// Marks that LakeViews turned deletion vectors on because the view was large, and not because its definition asked.
inline constexpr const char* kAutomaticVectorsProperty = "mlv.automaticDeletionVectors";
/// Carries Python functions to CREATE, which moves them into the definition. No other statement takes it.
inline constexpr const char* kPythonProperty = "mlv.python";
// `mlv apply` sets these two: the project that declares the view, and the Git commit that last changed it.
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

/// A column of the contract that a view's query must meet. Its type, generation expression and default are SQL text,
/// and may be empty.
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
  /// The name in lower case. It is empty for the flow that stands in the table's own CREATE statement.
  std::string name;
  bool is_auto_cdc = false;
  bool is_once = false;
  /// The flow's SQL as written; see sql::ParseFlow.
  std::string body;
  std::string default_schema;
  plan::Settings settings;

  bool operator==(const Flow&) const = default;
};

/// The clause `FROZEN WHERE`, or a streaming table's flow with `REPLACE WHERE`. Such a flow's query is stored as the
/// definition's `query`.
struct Freeze {
  std::string condition;
  /// The name of the flow, if this is REPLACE WHERE. The frozen rows are then those that do not meet the condition.
  std::optional<std::string> flow;

  bool operator==(const Freeze&) const = default;
};

/// The clause `USING OneLake_Files` of a view of files.
struct FileClause {
  /// The option `path`, normalised to "Files/..." or an absolute one. It may be a folder, a file or a pattern.
  std::string location;
  std::map<std::string, std::string> options;

  bool operator==(const FileClause&) const = default;
};

/// What a materialized or plain view means. Its comment, properties and partitions are kept apart, as a table's are.
struct Definition {
  std::string query;  // Spark SQL, as written. A view of files may have none.
  std::string default_schema;
  /// The lake's name when the view was created. In the query, that name still means this lake after the folder is
  /// copied or renamed.
  std::string lake_name;
  plan::Settings settings;
  /// The tables and views that the query and the foreign keys name, sorted. They are stored so that the graph is known
  /// even while a source is missing.
  std::vector<ObjectName> sources;
  /// The locations of the files that the query reads in FROM, stored for the same reason.
  std::vector<std::string> folders;

  // Only a materialized view has this group of fields.
  std::vector<Constraint> constraints;
  std::vector<UniqueHint> hints;
  std::vector<std::string> cluster_by;
  std::optional<FileClause> files;
  /// Whether only Spark can run the view, because the binder refuses its query or a check; see spark_only.h.
  bool is_spark_only = false;
  /// The Python functions that the query and the checks call, as the package `lakeviews` encodes them.
  std::string python_functions;
  /// The keys are the names of columns, in lower case.
  std::map<std::string, std::string> column_comments;
  std::vector<DeclaredColumn> declared_columns;
  std::optional<Freeze> freeze;
  bool is_streaming = false;
  /// A streaming table's flows, sorted by name.
  std::vector<Flow> flows;
  /// The partition columns of a streaming table that has no columns yet. Its first flow moves them to the Delta
  /// metadata.
  std::vector<std::string> partition_columns;

  /// The columns that a plain view's query had at CREATE, if it has a `*`.
  std::vector<std::string> query_columns;
  /// The new names that a plain view gives to its query's columns. Empty if it keeps them.
  std::vector<std::string> columns;

  /// Whether the view's rows come from flows, of which it may have none yet, and not from `query`.
  bool takes_flows() const { return is_streaming && !freeze; }
  /// Whether the view may have rows that its sources can no longer give.
  bool keeps_history() const { return is_streaming || freeze; }
  /// Returns the nodes of the graph that the view reads: its folders, and then its sources.
  std::vector<ObjectName> Inputs() const;

  bool operator==(const Definition&) const = default;
};

/// Whether the letter case of the columns that the view reads may change its rows.
bool TurnsNamesIntoValues(const Definition& definition);

/// Returns equal texts for definitions that differ only in descriptions, or in the comments and layout of their SQL.
std::string MeaningOf(Definition definition);

/// Adds the properties that make a table a materialized view.
void StoreDefinition(const Definition& definition, delta::Properties& properties);

/// Returns the properties without those that LakeViews and Delta manage themselves.
delta::Properties DeclaredProperties(delta::Properties properties);

void SetAutomaticVectors(delta::Properties& view);
/// Keeps automatic deletion vectors on when a view is replaced, unless the new definition says anything about them.
void InheritAutomaticVectors(const delta::Properties& replaced, delta::Properties& view);

/// Whether the view's own property says that its values must stay out of messages. A view can also inherit that; see
/// view/sensitivity.h. Throws kInvalidProperty.
bool IsMarkedSensitive(const delta::Properties& view);
/// Removes the values of rows from an error that arose on a sensitive view, so that it can be shown.
Error WithholdValues(const Error& error);

bool IsPrivate(const delta::Properties& object);

/// Whether Microsoft Fabric keeps the table as one of its own materialized lake views.
bool IsManagedByFabric(const delta::Properties& table);
/// Throws kViewIsReadOnly if Fabric manages the table.
void RefuseManagedByFabric(const delta::Properties& table, std::string_view name);

/// Throws kInvalidProperty for a key that users may not set or unset.
void RefuseReservedProperty(std::string_view key);

}  // namespace mlv::lake
