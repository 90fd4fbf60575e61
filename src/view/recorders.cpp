#include "view/recorders.h"

#include "base/error_code.h"
#include "lake/catalog.h"
#include "lake/columns.h"
#include "sql/parser.h"
#include "view/history/guards.h"

namespace mlv::view {

std::variant<plan::TablePtr, plan::InlineView> SourceRecorder::Resolve(const plan::TableRequest& request) {
  if (request.version || request.timestamp_micros) {
    throw Error({.code = ErrorCode::kUnsupported,
                 .message = "a stored view cannot use VERSION AS OF or TIMESTAMP AS OF",
                 .hint = "Copy that version to a table with CREATE TABLE ... AS SELECT, and read the copy.",
                 .holds_on_spark = true});
  }
  if (stored_inputs_ != nullptr && request.streaming != ast::Streaming::kNo) RefuseStreamOutsideFlow();
  const lake::ObjectName name = catalog_->NameOf(request);
  read_[name] = catalog_->GetReadable(name);
  return catalog_->Resolve(request);
}

plan::PlanPtr SourceRecorder::ResolveFiles(const plan::FileRequest& request) {
  if (stored_inputs_ == nullptr) return catalog_->ResolveFiles(request);
  const lake::FolderRead& read = stored_inputs_->RequireFolder(request, std::nullopt);
  return ShowFolder(read, stored_inputs_->RequireIngested(read.slot));
}

std::variant<plan::TablePtr, plan::InlineView> NameRecorder::Resolve(const plan::TableRequest& request) {
  named_.insert(tables_.catalog().NameOf(request));
  auto resolved = tables_.Resolve(request);
  auto* view = std::get_if<plan::InlineView>(&resolved);
  if (view == nullptr) return resolved;
  if (sql::IsFunctionText(view->query)) {
    // A function cannot be presented as a table, so the names in its body are resolved without being recorded.
    view->catalog = plan::Borrow(tables_);
    return resolved;
  }
  return std::make_shared<plan::SchemaOnlyTable>(view->name, lake::ColumnsOf(*view, tables_));
}

}  // namespace mlv::view
