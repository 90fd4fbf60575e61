#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lake/fwd.h"
#include "lake/object_name.h"
#include "plan/settings.h"
#include "statements/output.h"

namespace mlv::statements {

struct SessionState;

/// What a session's statements may do. A statement that needs more throws kNotAllowed before it does anything.
enum class Access : uint8_t {
  kAll,
  kWithinLake,  // Nothing that reaches outside the lake: no outside files, webhooks, new shortcuts or attachments.
  kReadOnly,    // Like kWithinLake, and nothing that writes.
};

/// Throws kNotAllowed unless the access is kAll.
void RequireAccessOutsideLake(Access access, std::string_view what);

/// A summary of a session's statements, for a log that must contain no values.
struct Activity {
  /// The first word of each statement.
  std::set<std::string> verbs;
  /// The tables and views that the statements named.
  std::set<std::string> objects;
  bool may_have_written = false;
};

/// A table or a view, for the tools that browse a lake.
struct Relation {
  lake::ObjectName name;
  bool is_plain_view = false;
  std::string comment;
  Schema columns;
};

/// One user's conversation with a lake: a current schema, settings and temporary views. For one thread at a time.
class Session {
 public:
  /// The lake must outlive the session. If `schemas` is not empty, the session is read-only and sees only those
  /// schemas.
  explicit Session(lake::Lake& lake, Access access = Access::kAll, std::set<std::string> schemas = {});
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Runs the statements in turn, and throws the first error, located in `script`. `origin` names the script's file.
  /// What the statements before the error did stays done. `${name}` stands for the value of a setting.
  void Run(std::string_view script, Output& output, std::string_view origin = {});
  /// Runs statements that were stored, whose variables have been filled in already.
  void RunStored(std::string_view script, Output& output, std::string_view origin = {});

  /// Serializes the current schema, the settings, the variables and the temporary views, so that another process can
  /// continue the session.
  std::string Save() const;
  /// Restores what Save wrote. An empty string gives the state of a new session.
  void Restore(std::string_view saved);

  /// From now on, OR REPLACE with the definition that a materialized view already has is a refresh. This is for
  /// clients such as dbt, which declare everything again at each run.
  void RefreshUnchangedViews();

  /// Lists the tables and views that the session may see and that `is_wanted` accepts. It reads no others.
  std::vector<Relation> ListRelations(const std::function<bool(const lake::ObjectName&)>& is_wanted, bool with_columns);

  const Activity& activity() const;
  const std::string& current_schema() const;
  const plan::Settings& settings() const;

 private:
  std::unique_ptr<SessionState> state_;
};

}  // namespace mlv::statements
