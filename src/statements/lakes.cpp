// ATTACH LAKE, DETACH LAKE and SHOW LAKES.

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "lake/attachment.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "statements/execute.h"
#include "write/catalog_entries.h"

namespace mlv::statements {
namespace {

std::string LakeNameOf(const ast::QualifiedName& name) {
  return At(name.position, [&] { return lake::FoldLakeName(name.parts); });
}

// Checks that there is a lake at the location, since a wrong path is easier to mend now than when a refresh fails.
std::string LocationOfLake(const std::string& written) {
  if (written.empty()) throw Error(ErrorCode::kInvalidParameter, "the location of the lake is empty");
  const storage::Place root = storage::Place::Parse(written);
  if (lake::IsLake(root)) return root.path();
  throw Error({.code = ErrorCode::kLakeNotFound,
               .message = "there is no lake at " + root.path(),
               .hint = "A lake's folder holds Tables or Files. For one Delta table, write CREATE TABLE ... LOCATION."});
}

std::vector<lake::ObjectName> ViewsThatName(lake::Catalog& catalog, const std::string& attachment) {
  std::vector<lake::ObjectName> views;
  for (const lake::ObjectPtr& view : catalog.List()) {
    if (view->definition && std::ranges::count(view->definition->sources, attachment, &lake::ObjectName::lake) > 0)
      views.push_back(view->name);
  }
  return views;
}

Value FaultOfLake(lake::Catalog& catalog, const std::string& name) {
  try {
    catalog.lakes().Open(name);
    return {};
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    return Value(error.message());
  }
}

}  // namespace

void Execute(Context& context, const ast::AttachLake& statement) {
  const std::string name = LakeNameOf(statement.name);
  const std::vector<lake::Attachment> others = lake::ListAttachments(context.lake());
  if (const lake::Attachment* existing = lake::FindAttachment(others, name)) {
    const std::string fact = fmt::format("the lake {} is already attached, at {}", Quote(name), existing->location);
    if (!statement.if_not_exists)
      throw Error({.code = ErrorCode::kTableExists, .message = fact, .hint = "To change it, DETACH it first."});
    context.output().Note(fact);
    return;
  }
  const lake::Attachment attachment{name, LocationOfLake(statement.location), statement.is_writable};
  lake::CheckAttachment(context.lake(), attachment, others);
  write::StoreAttachment(context.lake(), attachment);
  const bool is_writable = attachment.is_writable && !context.lake().base();
  context.output().Note(fmt::format("attached lake {}, {}", name, is_writable ? "writable" : "read-only"));
}

void Execute(Context& context, const ast::DetachLake& statement) {
  const std::string name = LakeNameOf(statement.name);
  const bool was_stored = write::DropAttachment(context.lake(), name);
  if (context.catalog().lakes().HasAttachment(name)) {
    const std::string fact = fmt::format("the lake {} stays attached, through mlv.toml or a base", Quote(name));
    if (!was_stored) throw Error(ErrorCode::kViewIsReadOnly, fact);
    context.output().Warn(fact);
    return;
  }
  if (!was_stored) {
    if (statement.if_exists) return;
    throw Error({.code = ErrorCode::kLakeNotFound,
                 .message = "no lake is attached as " + Quote(name),
                 .position = statement.name.position,
                 .hint = "SHOW LAKES lists those that are."});
  }
  context.output().Note("detached lake " + name);
  if (const std::vector<lake::ObjectName> views = ViewsThatName(context.catalog(), name); !views.empty()) {
    context.output().Warn(fmt::format("{} is read by {}, which cannot be refreshed until it is attached again", name,
                                      lake::JoinNames(views)));
  }
}

void Execute(Context& context, const ast::ShowLakes& /*statement*/) {
  std::vector<Row> rows;
  for (const lake::Attachment& entry : lake::ListAttachments(context.lake())) {
    rows.push_back({Value(entry.name), Value(entry.location), Value(entry.is_writable ? "READ WRITE" : "READ ONLY"),
                    FaultOfLake(context.catalog(), entry.name)});
  }
  context.Show(TextColumns({"name", "location", "access", "error"}), rows);
}

}  // namespace mlv::statements
