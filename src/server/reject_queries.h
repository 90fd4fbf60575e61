#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lake/lake.h"
#include "statements/session.h"

namespace mlv::server {

struct RejectCounts {
  int64_t total = 0;
  /// Those that are a sample from the last refresh, which failed.
  int64_t failed = 0;
};

/// Queries `rejected_rows` for one view, and for one rule if there is one.
class RejectQueries {
 public:
  RejectQueries(lake::Lake& lake, const lake::ObjectName& view, const std::optional<std::string>& rule);

  /// Throws kUsage if the view has no such rule.
  RejectCounts Count() const;
  /// The statements that give the rows, to page, search or download them.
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

/// Runs SQL that the user did not write, so its errors have no place in it.
void RunOwnSql(lake::Lake& lake, std::string_view sql, statements::Output& output,
               statements::Access access = statements::Access::kAll);

}  // namespace mlv::server
