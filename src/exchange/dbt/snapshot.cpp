#include "exchange/dbt/snapshot.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error_code.h"
#include "base/text.h"
#include "exchange/sql_text.h"

namespace mlv::exchange {
namespace {

class SnapshotWriter {
 public:
  SnapshotWriter(const Manifest& manifest, const SortedJson& snapshot)
      : manifest_(manifest),
        snapshot_(snapshot),
        config_(JsonAt(snapshot, {"config"})),
        name_(NameOfRelation(snapshot)),
        history_{name_.schema, name_.name + "__history"} {}

  SnapshotViews Write() {
    if (CompiledSqlOf(snapshot_).empty()) throw Error(ErrorCode::kUnsupported, "it is not compiled");
    for (const std::string& key : StringsAt(config_, {"unique_key"}))
      keys_.push_back(ColumnOf(key, fmt::format("dbt_unique_key_{}", keys_.size() + 1)));
    const std::string clauses = StrategySql() + DeletesSql();
    remarks_.push_back(
        fmt::format("starts anew as {}; what dbt has recorded stays in dbt's table", history_.ToString()));
    const std::string table = fmt::format(
        "CREATE STREAMING TABLE {}\nFLOW AUTO CDC FROM SNAPSHOT (\n{}\n)\nKEYS ({}){}\nSTORED AS SCD TYPE 2{};",
        history_.ToSql(), QuerySql(), fmt::join(keys_, ", "), clauses, tracking_);
    return {.sql = table + "\n\n" + ViewSql(), .remarks = remarks_};
  }

 private:
  /// Returns a column for an expression, since dbt takes expressions where a flow takes only columns. Unless the
  /// expression is a column already, it is added to the query as `alias`, and hidden again by the view.
  std::string ColumnOf(const std::string& expression, const std::string& alias) {
    std::string sql = manifest_.Translate(expression);
    if (TokensOf(sql).size() == 1) return sql;
    computed_ += fmt::format(", {} AS {}", sql, alias);
    hidden_.push_back(alias);
    return alias;
  }

  std::string StrategySql() {
    const std::string strategy = StringAt(config_, {"strategy"});
    const std::string updated_at = StringAt(config_, {"updated_at"});
    if (strategy == "timestamp") return "\nSEQUENCE BY " + ColumnOf(updated_at, "dbt_sequence");
    if (strategy != "check")
      throw Error(ErrorCode::kUnsupported, fmt::format("its strategy {} is a macro", Quote(strategy)));
    if (!updated_at.empty())
      remarks_.emplace_back("dates a change by the refresh that finds it, and not by updated_at");
    if (StringAt(config_, {"check_cols"}) == "all") return "";
    std::vector<std::string> tracked;
    for (const std::string& column : StringsAt(config_, {"check_cols"}))
      tracked.push_back(ColumnOf(column, fmt::format("dbt_checked_{}", tracked.size() + 1)));
    tracking_ = fmt::format("\nTRACK HISTORY ON ({})", fmt::join(tracked, ", "));
    remarks_.emplace_back("keeps the latest values of the columns outside check_cols, where dbt keeps the first");
    return "";
  }

  std::string DeletesSql() {
    const std::string mode = StringAt(config_, {"hard_deletes"});
    if (mode == "new_record") remarks_.emplace_back("ends the row of a deleted key, and adds none with dbt_is_deleted");
    const bool ends_rows =
        mode == "invalidate" || mode == "new_record" || IsTrueAt(config_, {"invalidate_hard_deletes"});
    return ends_rows ? "" : "\nIGNORE MISSING KEYS";
  }

  std::string QuerySql() const {
    const std::string query = manifest_.Translate(Trim(CompiledSqlOf(snapshot_)));
    return computed_.empty() ? query : fmt::format("SELECT *{} FROM (\n{}\n)", computed_, query);
  }

  std::string Named(const std::string& value, const char* column) const {
    const std::string own_name = StringAt(config_, {"snapshot_meta_column_names", column});
    return fmt::format("{} AS {}", value, QuoteIfNeeded(own_name.empty() ? column : own_name));
  }

  std::string ViewSql() const {
    std::string identity;
    for (const std::string& key : keys_) identity += fmt::format("CAST({} AS STRING), '|', ", key);
    const std::string open_end = StringAt(config_, {"dbt_valid_to_current"});
    const std::vector<std::string> items{
        fmt::format("* EXCEPT ({})", fmt::join(hidden_, ", ")),
        Named(fmt::format("md5(concat({}CAST(__START_AT AS STRING)))", identity), "dbt_scd_id"),
        Named("__START_AT", "dbt_updated_at"), Named("__START_AT", "dbt_valid_from"),
        Named(open_end.empty() ? "__END_AT" : fmt::format("coalesce(__END_AT, {})", manifest_.Translate(open_end)),
              "dbt_valid_to")};
    return fmt::format("CREATE VIEW {} AS\nSELECT\n  {}\nFROM {};", name_.ToSql(), fmt::join(items, ",\n  "),
                       history_.ToSql());
  }

  const Manifest& manifest_;
  const SortedJson& snapshot_;
  const SortedJson& config_;
  lake::ObjectName name_;
  lake::ObjectName history_;
  std::vector<std::string> keys_;
  std::string computed_;
  std::vector<std::string> hidden_{"__START_AT", "__END_AT"};
  std::string tracking_;
  std::vector<std::string> remarks_;
};

}  // namespace

SnapshotViews ViewsOfSnapshot(const Manifest& manifest, const SortedJson& snapshot) {
  return SnapshotWriter(manifest, snapshot).Write();
}

}  // namespace mlv::exchange
