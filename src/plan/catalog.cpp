#include "plan/catalog.h"

#include "base/error_code.h"

namespace mlv::plan {

TablePtr Catalog::ResolveSnapshotVersion(const std::string& function) {
  throw Error(ErrorCode::kInvalidQuery,
              function + "() is only for a flow that has AUTO CDC FROM SNAPSHOT and WITH VERSION");
}

std::shared_ptr<const Plan> Catalog::ResolveRejectedRows(const TableRequest& /*view*/) {
  throw Error({.code = ErrorCode::kUnsupported,
               .message = "a stored view cannot read rejected_rows",
               .hint = "Copy those rows to a table with CREATE TABLE ... AS SELECT, and read the copy.",
               .holds_on_spark = true});
}

std::shared_ptr<const Plan> Catalog::ResolveChanges(const TableRequest& /*table*/,
                                                    const std::vector<std::shared_ptr<const Expression>>& /*bounds*/) {
  throw Error({.code = ErrorCode::kUnsupported,
               .message = "a stored view cannot read table_changes",
               .hint = "Read the table itself, since a refresh takes only its changes anyway.",
               .holds_on_spark = true});
}

}  // namespace mlv::plan
