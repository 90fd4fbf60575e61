#include "exchange/dbt/model.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "base/append.h"
#include "base/text.h"
#include "exchange/dbt/dialect.h"
#include "exchange/sql_text.h"
#include "sql/parser.h"

namespace mlv::exchange {
namespace {

constexpr std::string_view kIncrementalTest = "is_incremental";

bool HasText(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Whether a macro that the model calls asks is_incremental(), at any depth.
bool HidesIncrementalTest(const Manifest& manifest, const SortedJson& model) {
  std::set<std::string> seen;
  for (std::vector<std::string> waiting = StringsAt(model, {"depends_on", "macros"}); !waiting.empty();) {
    const std::string id = waiting.back();
    waiting.pop_back();
    if (id.starts_with("macro.dbt.") || !seen.insert(id).second) continue;
    const SortedJson& macro = JsonAt(manifest.json(), {"macros", id});
    if (HasText(StringAt(macro, {"macro_sql"}), kIncrementalTest)) return true;
    Append(waiting, StringsAt(macro, {"depends_on", "macros"}));
  }
  return false;
}

/// Whether every is_incremental() branch uses {{ this }}, so that the compiled SQL names the model if a branch was
/// taken.
bool IncrementalBranchesNameModel(std::string code) {
  std::erase_if(code, [](char byte) { return static_cast<unsigned char>(byte) <= ' ' || byte == '-'; });
  constexpr std::string_view kOpening = "{%ifis_incremental()%}";
  for (size_t start = code.find(kOpening); start != std::string::npos; start = code.find(kOpening)) {
    code.erase(start, kOpening.size());
    const size_t end = std::min(code.find("{%", start), code.find("{#", start));
    if (code.find("{{this}}", start) >= end) return false;
  }
  return !HasText(code, kIncrementalTest);
}

// Compiled while its table exists, an incremental model selects only the new rows, and the manifest does not say so.
bool IsCompiledForAllRows(const Manifest& manifest, const SortedJson& model) {
  if (manifest.is_full_refresh() && JsonAt(model, {"config", "full_refresh"}) != SortedJson(false)) return true;
  const std::string code = StringAt(model, {model.contains("raw_sql") ? "raw_sql" : "raw_code"});
  return IncrementalBranchesNameModel(code) && !HidesIncrementalTest(manifest, model);
}

bool ReadsItself(const SortedJson& model) {
  const lake::ObjectName own = NameOfRelation(model);
  std::string code = ToLower(CompiledSqlOf(model));
  std::erase_if(code, [](char byte) { return HasText("\"`[]", {&byte, 1}); });
  const std::string name = own.ToString();
  for (size_t start = code.find(name); start != std::string::npos; start = code.find(name, start + 1)) {
    const char next = code[start + name.size()];
    if (std::isalnum(static_cast<unsigned char>(next)) == 0 && next != '_') return true;
  }
  return false;
}

using ColumnNames = std::optional<std::set<std::string>>;

/// Returns a query's column names in lower case, or nothing if they depend on a table's schema. `named` has the column
/// names of the enclosing WITH queries.
ColumnNames NamesOfColumns(const ast::Query& query, std::map<std::string, ColumnNames> named) {
  for (const ast::CommonTable& table : query.with)
    named[ToLower(table.name.name)] = table.columns.empty() ? NamesOfColumns(*table.query, named) : std::nullopt;
  if (const auto* set = std::get_if<ast::SetOperation>(&query.body)) return NamesOfColumns(*set->inputs[0], named);
  const auto* select = std::get_if<ast::Select>(&query.body);
  if (select == nullptr) return std::nullopt;
  const auto* table = select->from ? std::get_if<ast::TableReference>(&select->from->node) : nullptr;
  const ColumnNames all = table && table->name.parts.size() == 1 ? named[ToLower(table->name.parts[0])] : std::nullopt;
  std::set<std::string> names;
  for (const ast::ExpressionPtr& item : select->items) {
    if (const auto* alias = std::get_if<ast::Alias>(&item->node)) {
      for (const ast::Identifier& name : alias->names) names.insert(ToLower(name.name));
    } else if (const auto* column = std::get_if<ast::ColumnReference>(&item->node)) {
      names.insert(ToLower(column->parts.back()));
    } else if (const auto* star = std::get_if<ast::Star>(&item->node); star && star->qualifier.empty() && all) {
      names.insert(all->begin(), all->end());
    } else {
      return std::nullopt;
    }
  }
  return names;
}

// dbt allows a description of a column that no longer exists, and a view does not.
void DescribeColumns(const SortedJson& model, const ColumnNames& selected, ModelView& view) {
  for (const auto& [written, column] : JsonAt(model, {"columns"}).items()) {
    const std::string description(Trim(StringAt(column, {"description"})));
    std::string name = ToLower(written);
    std::erase_if(name, [](char byte) { return byte == '"' || byte == '`'; });
    if (description.empty()) continue;
    if (selected ? selected->contains(name) : !HasText(name, ".")) {
      view.object.definition->column_comments[name] = description;
    } else {
      view.remarks.push_back(fmt::format("has no column {}, whose description is passed over", Quote(written)));
    }
  }
}

std::string OwnerOfModel(const Manifest& manifest, const SortedJson& model) {
  std::vector<std::string> owners = StringsAt(model, {"config", "meta", "owner"});
  if (owners.empty()) owners = StringsAt(model, {"meta", "owner"});
  for (const SortedJson& group : JsonAt(manifest.json(), {"groups"})) {
    if (!owners.empty() || StringAt(group, {"name"}) != StringAt(model, {"config", "group"})) continue;
    owners = StringsAt(group, {"owner", "name"});
    if (owners.empty()) owners = StringsAt(group, {"owner", "email"});
  }
  return fmt::to_string(fmt::join(owners, ", "));
}

/// Takes the settings that the adapters for Spark and Fabric would put in their CREATE statement.
void TakeSparkConfig(const SortedJson& config, ModelView& view) {
  view.partition_columns = Concatenate(StringsAt(config, {"partition_by"}), StringsAt(config, {"partitioned_by"}));
  if (view.object.comment.empty()) view.object.comment = StringAt(config, {"mlv_comment"});
  for (const auto& [key, value] : JsonAt(config, {"tblproperties"}).items())
    view.object.properties[key] = value.is_string() ? value.get<std::string>() : value.dump();
  for (const SortedJson& rule : JsonAt(config, {"mlv_constraints"})) {
    const bool drops = EqualsIgnoreCase(StringAt(rule, {"on_mismatch"}), "DROP");
    view.AddRule({.name = StringAt(rule, {"name"}),
                  .rule = fmt::format("CHECK ({})", StringAt(rule, {"expression"})),
                  .action = drops ? MismatchAction::kDrop : MismatchAction::kFail});
  }
}

void RemarkOnConfig(const SortedJson& config, ModelView& view) {
  if (StringAt(config, {"materialized"}) == "incremental")
    view.remarks.emplace_back("is incremental; the view has what a full refresh would give, and keeps no earlier rows");
  for (const char* key : {"pre-hook", "post-hook", "sql_header", "grants", "mlv_schedule"}) {
    if (!JsonAt(config, {key}).empty())
      view.remarks.push_back(fmt::format("has a {} setting, which is passed over", key));
  }
  if (IsTrueAt(config, {"contract", "enforced"}))
    view.remarks.emplace_back("has a contract, whose types and constraints are passed over");
}

ColumnNames InspectQuery(const std::string& adapter, ModelView& view) {
  const std::set<std::string> parts = FindUnportableParts(view.query);
  if (!SpeaksSparkSql(adapter) && !parts.empty()) {
    view.remarks.push_back(
        fmt::format("was written for {}, and Spark may give other results for: {}", adapter, fmt::join(parts, ", ")));
  }
  try {
    return NamesOfColumns(*sql::ParseQuery(view.query), {});
  } catch (const Error& error) {
    view.remarks.push_back("must be edited to be Spark SQL: " + error.message());
    return std::nullopt;
  }
}

}  // namespace

void ModelView::AddRule(lake::Constraint rule) {
  std::vector<lake::Constraint>& rules = object.definition->constraints;
  const std::string wanted = rule.name;
  const auto is_namesake = [&](const lake::Constraint& other) { return EqualsIgnoreCase(other.name, rule.name); };
  for (int number = 2; std::ranges::any_of(rules, is_namesake); ++number)
    rule.name = fmt::format("{}_{}", wanted, number);
  rules.push_back(std::move(rule));
}

std::string ModelView::Sql() const {
  std::string sql;
  for (std::string remark : remarks) {
    std::ranges::replace_if(remark, [](char byte) { return byte == '\n' || byte == '\r'; }, ' ');
    sql += fmt::format("-- The dbt model {}.\n", remark);
  }
  sql += DeclarationSql(object);
  if (!partition_columns.empty()) sql += fmt::format("\nPARTITIONED BY ({})", fmt::join(partition_columns, ", "));
  return sql + "\nAS\n" + query;
}

std::string WhyNoView(const Manifest& manifest, const SortedJson& model) {
  const std::string code = CompiledSqlOf(model);
  if (StringAt(model, {"language"}) == "python") return "it is written in Python";
  if (code.empty()) return "it is not compiled";
  if (HasText(code, " where false limit 0)") || HasText(code, "_dbt_et_filter_subq"))
    return "it was compiled to read only some rows, as with --empty or --sample";
  if (StringAt(model, {"config", "materialized"}) != "incremental") return "";
  if (StringAt(model, {"config", "incremental_strategy"}) == "microbatch") return "it is computed in batches";
  if (!ReadsItself(model) && IsCompiledForAllRows(manifest, model)) return "";
  return "it is incremental, and may be compiled for new rows only; run `dbt compile --full-refresh`";
}

ModelView ViewOfModel(const Manifest& manifest, const SortedJson& model) {
  ModelView view;
  view.query = manifest.Translate(Trim(CompiledSqlOf(model)));
  view.object.name = NameOfRelation(model);
  view.object.kind = lake::ObjectKind::kMaterializedView;
  view.object.comment = Trim(StringAt(model, {"description"}));
  view.object.definition.emplace();
  if (const auto tags = StringsAt(model, {"tags"}); !tags.empty())
    view.object.properties[lake::kTagsProperty] = fmt::to_string(fmt::join(tags, ","));
  if (const std::string owner = OwnerOfModel(manifest, model); !owner.empty())
    view.object.properties[lake::kOwnerProperty] = owner;
  if (SpeaksSparkSql(manifest.adapter())) TakeSparkConfig(JsonAt(model, {"config"}), view);
  RemarkOnConfig(JsonAt(model, {"config"}), view);
  DescribeColumns(model, InspectQuery(manifest.adapter(), view), view);
  return view;
}

}  // namespace mlv::exchange
