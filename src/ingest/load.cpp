#include "ingest/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/append.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "ingest/column_set.h"
#include "ingest/declared_columns.h"
#include "ingest/input.h"
#include "ingest/input_files.h"
#include "ingest/remote_input.h"
#include "lake/clustering.h"
#include "lake/hashes.h"
#include "lake/lake.h"
#include "lake/namespace.h"
#include "lake/table_writer.h"
#include "plan/plan.h"

namespace mlv::ingest {
namespace {

struct HashedFile {
  InputPath input;
  std::string hash;
};

void RequireTablesTypes(const Schema& declared, const Schema& table) {
  for (const Field& field : declared) {
    const auto column =
        std::ranges::find(table, NameKey(field.name), [](const Field& own) { return NameKey(own.name); });
    if (column == table.end() || field.type.Is(TypeId::kNull) || field.type == column->type) continue;
    throw Error({.code = ErrorCode::kTypeMismatch,
                 .message = fmt::format("--schema makes {} {}, but the table has it as {}", Quote(field.name),
                                        field.type.ToSql(), column->type.ToSql()),
                 .hint = "Appending keeps the table's types. To change them, use --mode replace."});
  }
}

lake::WriteMode WriteModeOf(LoadMode mode) {
  if (mode == LoadMode::kCreate) return lake::WriteMode::kCreate;
  return mode == LoadMode::kAppend ? lake::WriteMode::kAppend : lake::WriteMode::kReplace;
}

// A table that is loaded anew each day is still that table, so it keeps what was said about it.
void KeepClauses(lake::Lake& lake, const Schema& columns, lake::TableWrite& write, std::vector<std::string>& notes) {
  const lake::ObjectPtr table = lake::ReadObject(lake, write.name);
  if (!table || table->kind != lake::ObjectKind::kTable) return;
  const delta::Metadata& old = table->RequireSnapshot()->metadata();
  const auto still_there = [&](const std::vector<std::string>& names, std::string_view clause) {
    const auto gone = std::ranges::find_if(names, [&](const std::string& name) { return !FindField(columns, name); });
    if (gone == names.end()) return names;
    notes.push_back(fmt::format("The input has no column {}, so the table is no longer {}.", Quote(*gone), clause));
    return std::vector<std::string>();
  };
  write.partition_columns = still_there(old.partition_columns, "partitioned");
  write.cluster_by = still_there(lake::ClusterColumns(old), "clustered");
  write.comment = old.description;
  write.properties = old.properties;
  write.properties.erase(lake::kClusterByProperty);
}

/// One try at a load, on one version of the table.
class LoadAttempt {
 public:
  LoadAttempt(lake::Lake& lake, const LoadRequest& request, LoadResult result)
      : catalog_(lake),
        request_(request),
        result_(std::move(result)),
        write_{.name = lake.ParseName(request.table), .mode = WriteModeOf(request.mode), .create_schema = true} {
    result_.table = write_.name.ToString();
    if (!catalog_.Find(write_.name)) return;
    if (request.mode == LoadMode::kCreate) {
      throw Error({.code = ErrorCode::kTableExists,
                   .message = write_.name.Quoted() + " already exists",
                   .hint = "To add to a table, use --mode append; to replace it, --mode replace."});
    }
    const lake::ObjectPtr table = lake::GetWritableTable(catalog_, write_.name);
    if (request.mode == LoadMode::kAppend) appended_ = table->snapshot;
  }

  LoadResult Run(const std::vector<HashedFile>& files, const Schema& declared) {
    InputRequest input{.files = ChooseFiles(files),
                       .options = request_.options,
                       .declared = declared,
                       .progress = request_.progress,
                       .option_style = OptionStyle::kFlags};
    if (appended_) {
      input.known = result_.schema = appended_->schema();
      input.columns = ColumnRule::kSubset;
      result_.version = appended_->version();
      RequireTablesTypes(declared, input.known);
    }
    if (!input.files.empty()) Write(InspectInput(catalog_.lake().database(), input));
    return std::move(result_);
  }

 private:
  std::vector<InputPath> ChooseFiles(const std::vector<HashedFile>& files) {
    const bool may_skip = request_.mode == LoadMode::kAppend && !request_.force;
    const bool has_rows = appended_ && !appended_->files().empty();
    std::vector<InputPath> chosen;
    std::vector<std::string> skipped;
    for (const HashedFile& file : files) {
      const std::string mark = "file." + file.hash;
      const bool is_loaded = write_.row_marks.contains(mark) || (has_rows && delta::HasRowMark(*appended_, mark));
      if (may_skip && is_loaded) {
        skipped.push_back(file.input.label);
        continue;
      }
      chosen.push_back(file.input);
      write_.row_marks.insert(mark);
    }
    result_.files_read = std::ssize(chosen);
    if (!skipped.empty()) {
      result_.notes.push_back(fmt::format("Skipped {}, whose content is already loaded. To add it again, give --force.",
                                          NameSomeFiles(skipped[0], skipped.size())));
    }
    return chosen;
  }

  void Write(const Input& input) {
    Append(result_.notes, input.notes);
    result_.sets_columns = !appended_;
    if (!appended_) result_.schema = plan::SchemaOf(*input.rows);
    write_.query = {.plan = input.rows, .clock_micros = NowMicros()};
    if (request_.mode == LoadMode::kReplace) KeepClauses(catalog_.lake(), result_.schema, write_, result_.notes);
    const lake::TableWritten written = lake::WriteTable(catalog_, write_);
    result_.rows = written.rows;
    result_.version = written.version;
  }

  lake::Catalog catalog_;
  const LoadRequest& request_;
  LoadResult result_;
  lake::TableWrite write_;
  /// Null unless rows are added to a table that exists.
  delta::SnapshotPtr appended_;
};

}  // namespace

LoadResult Load(lake::Lake& lake, const LoadRequest& request) {
  const Schema declared = request.schema.empty() ? Schema() : ParseDeclaredColumns(request.schema);
  LoadResult listed;
  LoadInput input;
  const std::vector<InputPath> paths = input.List(request.paths, request.options.format, listed.notes);
  std::vector<HashedFile> files;
  for (const InputPath& path : paths) {
    lake.database().ThrowIfCancelled();
    if (request.progress) request.progress({.stage = "hashing", .done = std::ssize(files), .total = std::ssize(paths)});
    // A Place would read "link/.." as the folder of the link.
    const storage::Place file = storage::Place::Parse(std::filesystem::weakly_canonical(path.path).string());
    files.push_back({.input = path, .hash = lake::HashContent(file)});
  }
  lake::FinishIntents(lake);
  LoadResult result;
  lake::RetryOnConflict([&] { result = LoadAttempt(lake, request, listed).Run(files, declared); });
  return result;
}

}  // namespace mlv::ingest
