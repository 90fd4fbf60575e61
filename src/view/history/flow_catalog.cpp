#include "view/history/flow_catalog.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "plan/binder.h"
#include "sql/parser.h"

namespace mlv::view {
namespace {

/// `STREAM` before a plain view of one table means the stream of that table.
class StreamingScope final : public plan::Catalog {
 public:
  StreamingScope(plan::Catalog& flow, ast::Streaming streaming) : flow_(flow), streaming_(streaming) {}

  std::variant<plan::TablePtr, plan::InlineView> Resolve(const plan::TableRequest& request) override {
    plan::TableRequest stream = request;
    stream.streaming = std::max(request.streaming, streaming_);
    return flow_.Resolve(stream);
  }

 private:
  plan::Catalog& flow_;
  ast::Streaming streaming_;
};

}  // namespace

std::variant<plan::TablePtr, plan::InlineView> FlowCatalog::Resolve(const plan::TableRequest& request) {
  plan::TableRequest whole = request;
  whole.streaming = ast::Streaming::kNo;
  auto resolved = tables_.Resolve(whole);
  if (stored_inputs_.ignores_history) return resolved;
  const lake::ObjectPtr object = lake_.GetReadable(lake_.NameOf(request));
  const bool is_stream = request.streaming != ast::Streaming::kNo;
  if (auto* view = std::get_if<plan::InlineView>(&resolved)) {
    const lake::Definition& definition = object->RequireDefinition();
    if (is_stream && definition.sources.size() == 1 && definition.folders.empty()) {
      view->catalog = std::make_shared<StreamingScope>(*this, request.streaming);
    } else {
      if (is_stream && !object->name.is_of_function()) RequireStreamIn(object->name, *view);
      // Otherwise the binder would go on in the catalog that it came from, which may be a StreamingScope.
      view->catalog = plan::Borrow(*this);
    }
    return resolved;
  }
  if (is_stream)
    return StandInFor({.table = object, .skips_changes = request.streaming == ast::Streaming::kSkippingChanges},
                      *std::get<plan::TablePtr>(resolved));
  if (std::ranges::count(flow_.tables, object) == 0) flow_.tables.push_back(object);
  return resolved;
}

plan::PlanPtr FlowCatalog::ResolveFiles(const plan::FileRequest& request) {
  const lake::FolderRead& read = stored_inputs_.RequireFolder(request, flow_.name);
  const plan::TablePtr rows = stored_inputs_.RequireIngested(read.slot);
  return ShowFolder(read, read.flow && !stored_inputs_.ignores_history ? StandInFor({.slot = read.slot}, *rows) : rows);
}

plan::TablePtr FlowCatalog::ResolveSnapshotVersion(const std::string& function) {
  const std::optional<BoundSnapshots>& snapshots = flow_.snapshots;
  plan::TablePtr version;
  if (snapshots) version = function == "last_snapshot_version" ? snapshots->last_version : snapshots->current_version;
  return version ? version : plan::Catalog::ResolveSnapshotVersion(function);
}

std::set<plan::TablePtr> FlowCatalog::streams() const {
  std::set<plan::TablePtr> stand_ins;
  for (const BoundStream& stream : flow_.streams) stand_ins.insert(stream.stand_in);
  return stand_ins;
}

void FlowCatalog::RequireStreamIn(const lake::ObjectName& name, const plan::InlineView& view) const {
  BoundFlow trial{.name = flow_.name};
  FlowCatalog catalog(lake_, tables_, stored_inputs_, trial);
  plan::BindQuery(*sql::ParseQuery(view.query),
                  {.catalog = &catalog, .settings = view.settings, .default_schema = view.default_schema});
  if (!trial.streams.empty()) return;
  throw Error({.code = ErrorCode::kInvalidQuery,
               .message = fmt::format("the view {} cannot be a stream, since it reads no stream and not just one table",
                                      name.Quoted()),
               .hint = "Write its query here, with STREAM before each table whose new rows you want. Or leave out "
                       "STREAM, to read the view as it is."});
}

plan::TablePtr FlowCatalog::StandInFor(BoundStream stream, const plan::Table& rows) {
  for (const BoundStream& known : flow_.streams) {
    if (known.table != stream.table || known.slot != stream.slot) continue;
    if (known.skips_changes != stream.skips_changes)
      ThrowUnsupported("reading one table as a stream both with and without skipChangeCommits");
    return known.stand_in;
  }
  stream.stand_in = std::make_shared<plan::SchemaOnlyTable>(rows.name(), rows.schema());
  return flow_.streams.emplace_back(std::move(stream)).stand_in;
}

}  // namespace mlv::view
