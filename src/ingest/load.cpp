#include "ingest/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/append.h"
#include "base/cancellation.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "base/text.h"
#include "delta/column_rule.h"
#include "formats/column_set.h"
#include "formats/declared_columns.h"
#include "formats/input.h"
#include "formats/remote_input.h"
#include "ingest/folder/recognition.h"
#include "ingest/load_marks.h"
#include "lake/catalog.h"
#include "lake/lake.h"
#include "plan/plan.h"
#include "storage/remote/url.h"
#include "write/clustering.h"
#include "write/locks.h"
#include "write/namespace.h"
#include "write/table_writer.h"

namespace mlv::ingest {
namespace {

void RequireTablesTypes(const Schema& declared, const Schema& table) {
  for (const Field& field : declared) {
    const auto column = std::ranges::find(table, formats::NameKey(field.name),
                                          [](const Field& own) { return formats::NameKey(own.name); });
    if (column == table.end() || field.type.Is(TypeId::kNull) || field.type == column->type) continue;
    throw Error({.code = ErrorCode::kTypeMismatch,
                 .message = fmt::format("--schema makes {} {}, but the table has it as {}", Quote(field.name),
                                        field.type.ToSql(), column->type.ToSql()),
                 .hint = "Appending keeps the table's types. To change them, use --mode replace."});
  }
}

write::WriteMode WriteModeOf(LoadMode mode) {
  if (mode == LoadMode::kCreate) return write::WriteMode::kCreate;
  return mode == LoadMode::kAppend ? write::WriteMode::kAppend : write::WriteMode::kReplace;
}

// A table that is replaced each day is still the same table, so it keeps its layout, comment and properties.
void KeepClauses(lake::Lake& lake, const Schema& columns, write::TableWrite& write, std::vector<std::string>& notes) {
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
  write.cluster_by = still_there(write::ClusterColumns(*table->snapshot), "clustered");
  write.comment = old.description;
  write.properties = old.properties;
  write.properties.erase(write::kClusterByProperty);
}

[[noreturn]] void RefuseAmbiguity(const Ambiguity& ambiguity) {
  throw Error({.code = ErrorCode::kDataAtRisk,
               .message = ambiguity.Describe() + ", so its rows may or may not be new",
               .hint = fmt::format("Nothing was loaded. If it is a new delivery, load it by itself with --force. {}",
                                   ambiguity.MayBeMove() ? "If those rows are to count once, give --skip-loaded."
                                                         : "Otherwise unpack it, and load the new files.")});
}

[[noreturn]] void RefuseOverwritten(const lake::FoundFile& file, delta::Version version) {
  throw Error({.code = ErrorCode::kDataAtRisk,
               .message = fmt::format("{} was loaded before, but by version {} the table may have been overwritten, so "
                                      "it may or may not have those rows",
                                      file.label, version),
               .hint = "Nothing was loaded. If it lacks them, load the file with --force. If it has them, give "
                       "--skip-loaded."});
}

[[noreturn]] void RefuseCutRow(const lake::FoundFile& file) {
  throw Error({.code = ErrorCode::kDataAtRisk,
               .message = fmt::format("{} was loaded while it was half written, so its last row then was cut short",
                                      file.label),
               .hint = "Nothing was loaded. DELETE that file's rows from the table and load it with --force, or load "
                       "all files again with --mode replace."});
}

/// Gives each file of a load the path by which the table will know it. A local one has its symbolic links resolved.
std::vector<lake::FoundFile> FindFiles(const std::vector<formats::InputPath>& paths, std::vector<std::string>& notes) {
  std::vector<lake::FoundFile> files;
  lake::LinkFilter links;
  for (const formats::InputPath& path : paths) {
    // A Place would read "link/.." as the folder of the link.
    const storage::Place place = storage::Place::Parse(std::filesystem::weakly_canonical(path.path).string());
    const std::optional<storage::FileStatus> status = place.Stat();
    if (!status) throw Error(ErrorCode::kPathNotFound, "there is no file " + path.label);
    if (!links.IsFirstPath(place, false)) {
      notes.push_back(fmt::format("{} is a link to another of the files, which was loaded once.", path.label));
      continue;
    }
    const std::string known_as = storage::IsUrl(path.label) ? path.label : ToValidUtf8(place.path());
    files.push_back({.path = known_as, .label = path.label, .place = place, .status = *status});
  }
  return files;
}

/// One try at a load, on one version of the table.
class LoadAttempt {
 public:
  LoadAttempt(lake::Lake& lake, const LoadRequest& request, FileHashes& hashes, LoadResult result)
      : catalog_(lake),
        request_(request),
        hashes_(hashes),
        result_(std::move(result)),
        write_{.name = lake.ParseName(request.table), .mode = WriteModeOf(request.mode), .create_schema = true} {
    result_.table = write_.name.ToString();
    if (!catalog_.Find(write_.name)) return;
    if (request.mode == LoadMode::kCreate) {
      throw Error({.code = ErrorCode::kTableExists,
                   .message = write_.name.Quoted() + " already exists",
                   .hint = "To add to a table, use --mode append; to replace it, --mode replace."});
    }
    const lake::ObjectPtr table = write::GetWritableTable(catalog_, write_.name);
    version_ = table->snapshot->version() + 1;
    if (request.mode != LoadMode::kAppend) return;
    appended_ = table->snapshot;
    // Whoever emptied the table may have left the marks of its former rows.
    if (!appended_->files().empty()) marks_ = LoadMarks(delta::Log(table->place, lake.database()), *appended_);
  }

  LoadResult Run(const std::vector<lake::FoundFile>& files, const Schema& declared) {
    formats::InputRequest input{
        .options = request_.options, .declared = declared, .option_style = formats::OptionStyle::kFlags};
    if (appended_) {
      input.known = result_.schema = appended_->schema();
      input.columns = request_.merges_schema ? formats::ColumnRule::kGrow : formats::ColumnRule::kSubset;
      input.keeps_types = true;
      write_.evolves_schema = request_.merges_schema;
      result_.version = appended_->version();
      RequireTablesTypes(declared, input.known);
    }
    if (request_.force) {
      chosen_ = files;
    } else {
      ChooseFiles(files, input);
    }
    result_.files_read = std::ssize(chosen_);
    if (!chosen_.empty()) Write(ReadNewRows(std::move(input)));
    return std::move(result_);
  }

 private:
  void ChooseFiles(const std::vector<lake::FoundFile>& files, const formats::InputRequest& reading) {
    marks_.MatchBareHashes(hashes_, files);
    marks_.SetOtherSheetsAside(hashes_, files, request_.options.sheet);
    const Recognition recognition =
        RecognizeFiles(catalog_.lake(), hashes_, marks_.files(), files,
                       {.repeated_files = request_.skips_loaded ? RepeatedFiles::kMoved : RepeatedFiles::kFail,
                        .sees_all_files = false,
                        .reading = reading});
    if (!recognition.ambiguities.empty()) RefuseAmbiguity(recognition.ambiguities.front());
    // A set of pointers has the order in which the files were given.
    std::set<const lake::FoundFile*> chosen(recognition.new_files.begin(), recognition.new_files.end());
    std::set<const lake::FoundFile*> skipped(recognition.copies.begin(), recognition.copies.end());
    for (size_t index = 0; index < recognition.matches.size(); ++index) {
      const FileMatch& match = recognition.matches[index];
      if (match.file == nullptr) continue;
      NoteLoadedBefore(index, match);
      (match.has_grown ? chosen : skipped).insert(match.file);
    }
    for (const lake::FoundFile* file : chosen) chosen_.push_back(*file);
    NoteRewritten(recognition.new_files);
    if (skipped.empty()) return;
    result_.notes.push_back(fmt::format("Skipped {}, whose content is already loaded. To add it again, give --force.",
                                        formats::NameSomeFiles((*skipped.begin())->label, skipped.size())));
  }

  /// A file that is exported anew under one name may be another delivery, but may as well repeat the earlier rows.
  void NoteRewritten(std::vector<const lake::FoundFile*> files) {
    std::set<std::string> loaded;
    for (const state::IngestedFile& earlier : marks_.files()) loaded.insert(earlier.path);
    std::erase_if(files, [&](const lake::FoundFile* file) {
      return !loaded.contains(MarkedPath(file->path, request_.options.sheet));
    });
    if (files.empty()) return;
    result_.notes.push_back(
        fmt::format("{} changed after being loaded. All rows were added, and the earlier ones stay.",
                    formats::NameSomeFiles(files[0]->label, files.size())));
  }

  void NoteLoadedBefore(size_t index, const FileMatch& match) {
    const lake::FoundFile& file = *match.file;
    const std::optional<delta::Version> overwrite = marks_.FindOverwrite(index);
    if (overwrite && !request_.skips_loaded) RefuseOverwritten(file, *overwrite);
    const state::IngestedFile& earlier = marks_.files()[index];
    if (!match.has_grown) {
      if (marks_.IsOutdated(index) || earlier.path != MarkedPath(file.path, request_.options.sheet))
        marked_anew_.push_back(file);
      return;
    }
    const int64_t size = earlier.content()[0].size;
    if (hashes_.IsCutAt(file, size)) RefuseCutRow(file);
    loaded_prefixes_.push_back(hashes_.CopyPrefix(file, size));
    result_.notes.push_back(
        fmt::format("{} has grown since it was loaded, so only its new rows were added.", file.label));
  }

  // The end of a grown file cannot be read without its header, so the rows of the loaded prefix are subtracted from
  // all.
  formats::Input ReadNewRows(formats::InputRequest request) {
    duck::Database& database = catalog_.lake().database();
    request.files = hashes_.InputsOf(chosen_);
    request.progress = request_.progress;
    request.on_header = [this](const std::string& /*label*/, const std::vector<std::string>& names) {
      named_columns_.merge(formats::NameKeys(names));
    };
    formats::Input input = formats::InspectInput(database, request);
    if (loaded_prefixes_.empty()) return input;
    request.files = loaded_prefixes_;
    request.known = plan::SchemaOf(*input.rows);
    request.conventions = input.conventions;
    request.progress = nullptr;
    input.rows = plan::MakeSetOperation(plan::SetOperator::kExcept, true,
                                        {input.rows, formats::InspectInput(database, request).rows});
    return input;
  }

  std::set<std::string> MarkRows() {
    std::vector<state::IngestedFile> entries;
    for (const lake::FoundFile& file : Concatenate(chosen_, marked_anew_)) {
      lake::RequireUnchanged(file);
      entries.emplace_back(hashes_.EntryFor(file)).path = MarkedPath(file.path, request_.options.sheet);
    }
    return marks_.MarksFor(entries, version_);
  }

  /// Drops the columns that no header names and that the table computes, so that they get their default or identity.
  /// Without headers, as in JSON, an absent value is NULL.
  plan::PlanPtr WithoutAbsentColumns(const plan::PlanPtr& rows) const {
    plan::Columns columns = rows->columns;
    std::erase_if(columns, [&](const plan::Column& column) {
      const std::optional<size_t> index = FindField(appended_->schema(), column.name);
      const delta::ColumnRule rule = index ? delta::RuleOf(appended_->schema()[*index]) : delta::ColumnRule();
      if (named_columns_.empty()) return rule.identity && !rule.identity->allows_explicit_insert;
      return (rule.identity || !rule.default_sql.empty()) && !named_columns_.contains(formats::NameKey(column.name));
    });
    return columns.size() == rows->columns.size() ? rows : plan::MakeSelection(rows, std::move(columns));
  }

  void Write(const formats::Input& input) {
    Append(result_.notes, input.notes);
    result_.sets_columns = !appended_ || input.rows->columns.size() > result_.schema.size();
    if (result_.sets_columns) result_.schema = plan::SchemaOf(*input.rows);
    write_.query = {.plan = appended_ ? WithoutAbsentColumns(input.rows) : input.rows, .clock_micros = NowMicros()};
    if (request_.mode == LoadMode::kReplace) KeepClauses(catalog_.lake(), result_.schema, write_, result_.notes);
    write_.mark_rows = [this] { return MarkRows(); };
    const write::TableWritten written = write::WriteTable(catalog_, write_);
    result_.rows = written.rows;
    result_.version = written.version;
    Append(result_.notes, written.warnings);
  }

  lake::Catalog catalog_;
  const LoadRequest& request_;
  FileHashes& hashes_;
  LoadResult result_;
  write::TableWrite write_;
  /// The table that rows are appended to. Null unless it exists and the mode is kAppend.
  delta::SnapshotPtr appended_;
  /// The earliest version that the commit can have.
  delta::Version version_ = 0;
  LoadMarks marks_;
  std::set<std::string> named_columns_;
  std::vector<lake::FoundFile> chosen_;
  /// For each file that has grown, a copy of what it held when it was loaded.
  std::vector<formats::InputPath> loaded_prefixes_;
  /// Files that are skipped, and that a new mark makes easier to recognise.
  std::vector<lake::FoundFile> marked_anew_;
};

}  // namespace

LoadResult Load(lake::Lake& lake, const LoadRequest& request) {
  const Schema declared = request.schema.empty() ? Schema() : formats::ParseDeclaredColumns(request.schema);
  LoadResult listed;
  formats::LoadInput input;
  const std::vector<formats::InputPath> paths = input.List(request.paths, request.options.format, listed.notes);
  const std::vector<lake::FoundFile> files = FindFiles(paths, listed.notes);
  FileHashes hashes(lake.database(), {.options = request.options, .option_style = formats::OptionStyle::kFlags});
  for (int64_t done = 0; done < std::ssize(files); ++done) {
    ThrowIfCancelled();
    if (request.progress) request.progress({.stage = "hashing", .done = done, .total = std::ssize(files)});
    hashes.BytesOf(files[static_cast<size_t>(done)]);
  }
  write::FinishIntents(lake);
  LoadResult result;
  write::RetryOnConflict([&] { result = LoadAttempt(lake, request, hashes, listed).Run(files, declared); });
  return result;
}

}  // namespace mlv::ingest
