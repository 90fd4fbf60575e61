#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lake/fwd.h"
#include "statements/session.h"

namespace mlv::server {

struct RejectCounts {
  int64_t total = 0;
  /// How many of the rows are samples from the last refresh, if that failed.
  int64_t failed = 0;
};

/// Queries the `rejected_rows` of one view, optionally only those of one rule.
class RejectQueries {
 public:
  RejectQueries(lake::Lake& lake, const lake::ObjectName& view, const std::optional<std::string>& rule);

  /// Throws kUsage if the view has no such rule.
  RejectCounts Count() const;
  /// Returns the SQL that selects the rows, with which a client can page, search or download them.
  std::string Sql(const RejectCounts& counts) const;
  void Show(const RejectCounts& counts, std::optional<int64_t> limit, statements::Output& output) const;

 private:
  lake::Lake* lake_;
  lake::ObjectName view_;
  std::optional<std::string> rule_;
  std::string settings_;
  std::string source_;
  bool has_status_ = true;
};

/// Runs SQL that we generated. Its errors lose their position, which would mean nothing to the user.
void RunOwnSql(lake::Lake& lake, std::string_view sql, statements::Output& output,
               statements::Access access = statements::Access::kAll);

}  // namespace mlv::server
