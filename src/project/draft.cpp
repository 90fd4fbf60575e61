#include "project/draft.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "delta/transaction.h"
#include "lake/columns.h"
#include "lake/graph.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/shortcut.h"
#include "state/ingested_rows.h"
#include "statements/declarations.h"
#include "view/history/guards.h"
#include "write/clustering.h"

namespace mlv::project {
namespace {

// Only the binder knows which names a query reads, and binding them recursively would need a stack as deep as the
// longest chain of views. So Draft::Read aborts the attempt with one of these two exceptions. They do not derive from
// Error, so the binder does not catch them.
struct NotYetBound {
  lake::ObjectName name;
};
struct ReadsUnsound {};

Error CycleOf(const std::vector<lake::ObjectName>& waiting, const lake::ObjectName& again) {
  std::string path;
  for (auto step = std::ranges::find(waiting, again); step != waiting.end(); ++step)
    path += step->ToString() + " reads ";
  return {ErrorCode::kCycle, fmt::format("{} would depend on itself: {}{}", again.Quoted(), path, again.ToString())};
}

delta::Metadata MetadataOfTable(const statements::Context& context, const ast::CreateTable& statement) {
  delta::Metadata metadata{
      .description = statement.clauses.comment.value_or(""),
      .schema = statements::FieldsOf(statement.columns),
      .properties = PropertiesOfNew(statement.clauses.properties, lake::ObjectKind::kTable, context.session())};
  const auto require = [&](const std::vector<ast::Identifier>& names) {
    return lake::RequireColumns(metadata.schema, statements::NamesOf(names), "the table");
  };
  lake::RefuseDuplicateColumns(metadata.schema);
  metadata.partition_columns = require(statement.clauses.partitioned_by);
  write::StoreClusterColumns(require(statement.clauses.cluster_by), metadata.properties);
  return metadata;
}

lake::ObjectPtr DeclaredTable(const statements::Context& context, const lake::ObjectName& name,
                              const ast::CreateTable& table) {
  if (!table.clauses.location) return MakeEmptyObject(context.lake(), name, MetadataOfTable(context, table));
  return lake::OpenShortcut(context.lake(), name, {*table.clauses.location, table.clauses.comment.value_or("")});
}

lake::ObjectPtr WithProperty(lake::Lake& lake, const lake::Object& view, const char* key, const std::string& value) {
  if (view.snapshot) {
    delta::Metadata metadata = view.snapshot->metadata();
    metadata.properties[key] = value;
    return MakeEmptyObject(lake, view.name, std::move(metadata));
  }
  lake::Object copy = view;
  copy.properties[key] = value;
  return std::make_shared<const lake::Object>(std::move(copy));
}

void RefuseOtherKind(const lake::ObjectPtr& stored, const Declaration& declaration) {
  if (stored && !stored->shortcut && declaration.kind != lake::ObjectKind::kTable) stored->RequireChangeable();
  if (stored && stored->fault && (!stored->snapshot || stored->fault->code() == ErrorCode::kNewerFormat))
    throw Error(*stored->fault);
  if (stored && stored->kind != declaration.kind) {
    lake::ThrowExists(*stored,
                      fmt::format("To make it a {}, drop it with `mlv sql` first.", KindName(declaration.kind)));
  }
}

}  // namespace

lake::ObjectPtr MakeEmptyObject(lake::Lake& lake, const lake::ObjectName& name, delta::Metadata metadata) {
  // Not lake::TableFolder, which lists the schema to find a folder in any letter case.
  const storage::Place folder = lake.root().Child("Tables").Child(name.schema).Child(name.name);
  delta::Transaction transaction(delta::Log(folder, lake.database()), nullptr);
  transaction.SetMetadata(std::move(metadata));
  return lake::MakeObject(lake, name, transaction.Preview());
}

void ReuseIngestedRows(lake::Catalog& catalog, const lake::ObjectPtr& stored, refresh::NewView& view) {
  const lake::Definition& definition = view.bound.definition;
  if (!definition.files || !stored || !stored->snapshot || !stored->definition) return;
  if (stored->definition->files != definition.files || stored->definition->settings != definition.settings) return;
  const view::StoredInputs stored_inputs = view::StoredInputsOf(catalog, *stored);
  if (stored_inputs.ingested.contains("") &&
      state::IsIntact(state::FolderOfIngested(stored->place), stored_inputs.record.value().ingested.at("")))
    view.fetched.stored_inputs.ingested = stored_inputs.ingested;
}

void Draft::BindAll() {
  for (const auto& [name, declaration] : project_.declarations) {
    if (declaration.kind != lake::ObjectKind::kTask) Bind(name);
  }
  BindTasks();
  if (errors_.empty() && project_.errors.empty()) AssignAreas();
}

lake::ObjectPtr Draft::Bind(const lake::ObjectName& name) {
  std::vector<lake::ObjectName> waiting;
  if (!bound_.contains(name) && !unsound_.contains(name)) waiting.push_back(name);
  while (!waiting.empty()) {
    const Declaration& declaration = project_.declarations.at(waiting.back());
    const size_t position = errors_.size();
    try {
      Advance(BindDeclaration(declaration));
      bound_.insert(declaration.name);
      order_.push_back(declaration.name);
    } catch (const NotYetBound& needed) {
      if (std::ranges::count(waiting, needed.name) == 0) {
        waiting.push_back(needed.name);
        continue;
      }
      errors_.push_back(declaration.Locate(CycleOf(waiting, needed.name)));
    } catch (const ReadsUnsound&) {  // NOLINT(bugprone-empty-catch): the source has the error
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) throw;
      errors_.push_back(error);
    }
    if (!bound_.contains(declaration.name)) unsound_.insert(declaration.name);
    if (position < errors_.size()) error_positions_[declaration.name] = position;
    waiting.pop_back();
  }
  return bound_.contains(name) ? Find(name) : nullptr;
}

bool Draft::BindOver(const std::function<void()>& bind) {
  while (true) {
    try {
      bind();
      return true;
    } catch (const NotYetBound& needed) {
      Bind(needed.name);
    } catch (const ReadsUnsound&) {
      return false;
    }
  }
}

lake::ObjectPtr Draft::BindDeclaration(const Declaration& declaration) {
  return declaration.InContext(*this, [&](statements::Context& context) -> lake::ObjectPtr {
    const lake::ObjectPtr stored = stored_.Find(declaration.name);
    RefuseOtherKind(stored, declaration);
    if (!stored) lake::RefuseTaskName(lake(), declaration.name);
    if (declaration.kind == lake::ObjectKind::kMaterializedView) return BindLakeView(context, declaration);
    if (const auto* table = std::get_if<ast::CreateTable>(&declaration.statement.node)) {
      const lake::ObjectPtr declared = DeclaredTable(context, declaration.name, *table);
      declared_columns_[declaration.name] = declared->snapshot->schema();
      const lake::ObjectPtr readable = stored_.FindReadable(declaration.name);
      return readable && readable->kind == lake::ObjectKind::kTable ? readable : declared;
    }
    lake::PlainView view = BindPlainView(context, std::get<ast::CreateView>(declaration.statement.node));
    view.properties[lake::kProjectProperty] = project_.config.name;
    return std::make_shared<const lake::Object>(lake::Object{.name = declaration.name,
                                                             .kind = lake::ObjectKind::kPlainView,
                                                             .comment = view.comment,
                                                             .properties = view.properties,
                                                             .definition = view.definition});
  });
}

// The columns of a view of files come from a sample of its files, unless the stored view reads them in the same way.
lake::ObjectPtr Draft::BindLakeView(statements::Context& context, const Declaration& declaration) {
  const auto& statement = std::get<ast::CreateLakeView>(declaration.statement.node);
  refresh::NewView view = declaration.DeclareView(context);
  view.properties[lake::kProjectProperty] = project_.config.name;
  statements::At(statements::PositionOfFiles(statement), [&] {
    refresh::OpenStoredInputs(*this, view, stored_.Find(view.name));
    ReuseIngestedRows(stored_, stored_.FindReadable(view.name), view);
    refresh::SampleFiles(lake(), view);
  });
  statements::BindLakeView(context, statement, view);
  return MakeEmptyObject(lake(), view.name, MetadataOf(view));
}

void Draft::BindTasks() {
  std::vector<lake::Task> known = lake::ListTasks(lake());
  for (const auto& [name, declaration] : project_.declarations) {
    if (declaration.kind == lake::ObjectKind::kTask) known.push_back({.name = name});
  }
  for (const Declaration& declaration : project_.declarations | std::views::values) {
    if (declaration.kind != lake::ObjectKind::kTask) continue;
    try {
      tasks_.push_back(declaration.InContext(*this, [&](statements::Context& context) {
        RefuseOtherKind(stored_.Find(declaration.name), declaration);
        return BindTask(context, std::get<ast::CreateTask>(declaration.statement.node), known);
      }));
      tasks_.back().properties[lake::kProjectProperty] = project_.config.name;
      known.push_back(tasks_.back());
    } catch (const ReadsUnsound&) {  // NOLINT(bugprone-empty-catch): the source has the error
    } catch (const Error& error) {
      errors_.push_back(error);
    }
  }
}

std::vector<lake::Task> Draft::TasksAfter() const {
  std::vector<lake::Task> tasks = lake::ListTasks(lake());
  std::erase_if(tasks, [&](const lake::Task& task) {
    return project_.declarations.contains(task.name) || project_.Owns(task.properties);
  });
  return Concatenate(tasks, tasks_);
}

const Error* Draft::ErrorOf(const lake::ObjectName& name) const {
  const auto position = error_positions_.find(name);
  return position == error_positions_.end() ? nullptr : &errors_[position->second];
}

// A view's own mlv.area property wins, and then the first area whose selectors match the view.
void Draft::AssignAreas() {
  if (project_.config.areas.empty()) return;
  const lake::Graph graph(*this, tasks_);
  for (const auto& [area, selectors] : project_.config.areas) {
    try {
      for (const lake::ObjectName& name : lake::SelectSteps(lake(), graph, selectors)) {
        const auto task = std::ranges::find(tasks_, name, &lake::Task::name);
        if (task != tasks_.end()) task->properties.try_emplace(lake::kAreaProperty, area);
        if (bound_.contains(name) && !Find(name)->properties.contains(lake::kAreaProperty))
          Advance(WithProperty(lake(), *Find(name), lake::kAreaProperty, area));
      }
    } catch (const Error& error) {
      errors_.emplace_back(error.code(), fmt::format("{}, area {}: {}", kConfigFile, Quote(area), error.message()));
    }
  }
}

lake::ObjectPtr Draft::Read(const lake::ObjectName& name) {
  const auto declared = project_.declarations.find(name);
  const bool is_declared = declared != project_.declarations.end();
  if (unsound_.contains(name) || project_.incomplete.contains(name) ||
      (!is_declared && project_.unreadable.contains(name)))
    throw ReadsUnsound();
  if (is_declared && declared->second.kind != lake::ObjectKind::kTask) throw NotYetBound{name};
  const lake::ObjectPtr stored = stored_.FindReadable(name);
  return stored && IsRemoved(*stored) && !keeps_removed_ ? nullptr : stored;
}

std::vector<lake::ObjectPtr> Draft::List() {
  std::set<lake::ObjectName> names = bound_;
  for (const lake::ObjectPtr& stored : stored_.List()) {
    if (!project_.declarations.contains(stored->name) && !project_.unreadable.contains(stored->name))
      names.insert(stored->name);
  }
  std::vector<lake::ObjectPtr> objects;
  for (const lake::ObjectName& name : names) {
    if (lake::ObjectPtr object = Find(name)) objects.push_back(std::move(object));
  }
  return objects;
}

std::optional<Error> Draft::FindFaultOf(const lake::Object& view) {
  try {
    return view::FindFault(*this, view);
  } catch (const ReadsUnsound&) {
    return std::nullopt;
  }
}

void Draft::KeepRemoved() {
  keeps_removed_ = true;
  for (const lake::ObjectPtr& stored : stored_.List()) {
    if (IsRemoved(*stored)) Forget(stored->name);
  }
}

bool Draft::IsRemoved(const lake::Object& stored) const { return IsDisowned(stored) && !view::HasHistory(stored); }

bool Draft::IsDisowned(const lake::Object& stored) const {
  return !stored.name.is_attached() && !lake::IsManagedByFabric(stored.properties) &&
         project_.Owns(stored.properties) && !project_.declarations.contains(stored.name) &&
         !project_.unreadable.contains(stored.name);
}

}  // namespace mlv::project
