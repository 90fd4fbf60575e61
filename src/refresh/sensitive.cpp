#include "refresh/sensitive.h"

#include <fmt/format.h>

#include "lake/sensitivity.h"

namespace mlv::refresh {

Error Disclosable(const Error& error, const delta::Properties& view) {
  return lake::IsSensitive(view) ? lake::WithholdValues(error) : error;
}

void ForgetSensitiveRowsAfter(const std::vector<lake::ViewResult>& results, lake::Catalog& catalog,
                              lake::LiveRun& run) {
  bool has_sensitive_view = false;
  for (const lake::ViewResult& result : results) {
    if (!result.is_sensitive || result.is_task) continue;
    has_sensitive_view = true;
    // The run may have changed its definition.
    if (result.HasWritten()) catalog.Forget(result.name);
  }
  try {
    if (has_sensitive_view) lake::ForgetSensitiveRows(catalog);
  } catch (const Error& error) {
    run.Warn(fmt::format("the rejected rows of sensitive views could not be deleted: {}", error.what()));
  }
}

}  // namespace mlv::refresh
