#include "ingest/folder/new_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "formats/column_set.h"
#include "ingest/folder/comparison.h"
#include "lake/columns.h"
#include "lake/files/queried_rows.h"
#include "lake/lake.h"
#include "state/ingested_rows.h"

namespace mlv::ingest {
namespace {

void RequireSomeColumns(const FolderChange& change) {
  if (change.before || !change.files.to_take.empty() || !change.settings.declared.empty()) return;
  throw Error(
      {.code = ErrorCode::kPathNotFound,
       .message =
           fmt::format("{} has no file of the view's format, so its columns are not known", change.settings.location),
       .hint = change.settings.query
                   ? "Put a file there first, or give the columns in the option schema."
                   : "Put a file there first, or declare the columns after the view's name: (id INT, name STRING)."});
}

PartPaths UntypedBefore(lake::Lake& lake, const FolderChange& change) {
  if (!change.before) return {};
  const state::Manifest& before = *change.before;
  if (before.untyped) return *before.untyped;
  if (!state::AreIntact(change.folder, before.ingested.files)) return {};
  const plan::TablePtr rows =
      state::StoreOfIngested(lake, change.folder, before.ingested.schema).Read(before.ingested.files);
  return FindUntyped(lake, rows, InferredText(before.ingested.schema, change.settings));
}

/// Returns the earlier columns, with the type of NULL wherever the files that are read now are to decide the type.
Schema KnownColumns(const FolderChange& change, const PartPaths& untyped) {
  if (!change.before || change.inference == Inference::kAll) return {};
  const lake::IngestedRows& ingested = change.before->ingested;
  const PartPaths open =
      change.inference == Inference::kText ? InferredText(ingested.schema, change.settings) : untyped;
  Schema known = state::ColumnsOfFiles(ingested);
  for (Field& column : known)
    column.type = change.inference == Inference::kTypes ? DataType() : ReplaceParts(column, open, TypeId::kNull);
  return known;
}

/// Where all columns are declared, their order must not depend on which file came first.
plan::PlanPtr InDeclaredOrder(const plan::PlanPtr& rows, const Schema& declared) {
  plan::Columns columns;
  for (const Field& field : declared) {
    const auto found = std::ranges::find(rows->columns, formats::NameKey(field.name),
                                         [](const plan::Column& column) { return formats::NameKey(column.name); });
    if (found != rows->columns.end()) columns.push_back(*found);
  }
  columns.push_back(rows->columns.back());
  return columns.size() == rows->columns.size() ? plan::MakeSelection(rows, std::move(columns)) : rows;
}

std::string HintOnKeptRows(const FolderChange& change) {
  return fmt::format("The view keeps the rows of {}, and so their columns. To give those up, first run {}",
                     NameTakenFiles(change.files.kept), ForgetStatement(change.view_name(), "ALL FILES"));
}

// With another header or delimiter, the old rows and the new would stand in different columns.
void RequireSharedColumns(const FolderChange& change, const std::vector<ColumnsOfFile>& files) {
  const Schema old = state::ColumnsOfFiles(change.before.value().ingested);
  for (const ColumnsOfFile& file : files) {
    if (std::ranges::any_of(old,
                            [&](const Field& column) { return file.keys.contains(formats::NameKey(column.name)); }))
      continue;
    throw Error({.code = ErrorCode::kDataAtRisk,
                 .message = fmt::format("with these options, {} has none of the columns of earlier files", file.file),
                 .hint = HintOnKeptRows(change)});
  }
}

// Only text stands below the first row, and no known name is in it, so it may as well be data.
void RequireEvidentHeaders(const formats::InputRequest& request, const NewRows& rows) {
  if (request.options.header || request.options.format != engine::FileFormat::kExcel) return;
  std::set<std::string> evident = formats::NameKeys(FieldNames(Concatenate(request.known, request.declared)));
  // This is the first column of a sheet that was found to have no header.
  evident.insert("_c0");
  for (const Field& column : plan::SchemaOf(*rows.input.rows)) {
    if (!column.type.Is(TypeId::kString)) evident.insert(formats::NameKey(column.name));
  }
  for (const ColumnsOfFile& file : rows.file_columns) {
    if (std::ranges::any_of(file.keys, [&](const std::string& key) { return evident.contains(key); })) continue;
    throw Error({.code = ErrorCode::kInvalidFile,
                 .message = fmt::format("{}: its first row may name the columns or hold values", file.file),
                 .hint = "Set the option header to true or false."});
  }
}

}  // namespace

NewRows InspectNewRows(lake::Lake& lake, const FolderChange& change) {
  RequireSomeColumns(change);
  const FolderSettings& settings = change.settings;
  NewRows rows{.untyped_before = UntypedBefore(lake, change)};
  formats::InputRequest request{
      .files = change.hashes->InputsOf(change.files.to_take),
      .options = settings.options,
      .declared = settings.declared,
      .known = KnownColumns(change, rows.untyped_before),
      .columns = settings.modes.schema == SchemaMode::kFixed ? formats::ColumnRule::kSame : formats::ColumnRule::kGrow,
      .path_column = lake::kFilePathColumn};
  if (change.before && !change.InfersAllTypes()) request.conventions = change.before.value().ingested.conventions;
  request.on_header = [&](const std::string& label, const std::vector<std::string>& names) {
    rows.file_columns.push_back({.file = label, .keys = formats::NameKeys(names)});
  };
  const bool is_bound_by_kept_rows = change.rereads && !change.files.kept.empty();
  try {
    rows.input = settings.query
                     ? lake::InspectQueriedFiles(lake.database(), *settings.query, change.files.to_take, request)
                     : formats::InspectInput(lake.database(), request);
  } catch (const Error& error) {
    if (!is_bound_by_kept_rows || error.code() == ErrorCode::kCancelled) throw;
    ErrorDetails details = error.details();
    details.hint += (details.hint.empty() ? "" : " ") + HintOnKeptRows(change);
    throw Error(std::move(details));
  }
  RequireEvidentHeaders(request, rows);
  if (is_bound_by_kept_rows && change.HasNewOptions()) RequireSharedColumns(change, rows.file_columns);
  if (!settings.query && (request.known.empty() || change.HasNewOptions()))
    rows.input.rows = InDeclaredOrder(rows.input.rows, settings.declared);
  rows.schema = lake::StorableColumns(plan::SchemaOf(*rows.input.rows));
  rows.input.rows = lake::ConvertColumns(rows.input.rows, rows.schema);
  return rows;
}

}  // namespace mlv::ingest
