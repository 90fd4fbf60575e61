#include "cli/completion.h"

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "lake/graph.h"
#include "plan/functions/registry.h"
#include "write/table_writer.h"

namespace mlv::cli {
namespace {

constexpr std::string_view kCompletedKeywords =
    "ALL ALTER AND ANTI BETWEEN BIGINT BOOLEAN CASCADE CASE CAST CHECK COLUMNS COMMENT CONSTRAINT CREATE CROSS CUBE "
    "DATE DECIMAL DELETE DESC DESCRIBE DETAIL DISTINCT DOUBLE DROP ELSE END EXCEPT EXISTS EXTENDED FAIL FALSE FILTER "
    "FROM FULL FUNCTIONS GROUP HAVING HISTORY INNER INSERT INT INTERSECT INTERVAL INTO JOIN LAKE LATERAL LEFT LIKE "
    "LIMIT MATCHED MATERIALIZED MERGE MISMATCH NOT NULL OPTIMIZE ORDER OUTER OVER OVERWRITE PARTITION PARTITIONED "
    "PIVOT QUALIFY RECURSIVE REFRESH RENAME REPLACE RESTORE RESTRICT RIGHT ROLLUP SCHEMA SCHEMAS SELECT SEMI SET SHOW "
    "STRING TABLE TABLES TBLPROPERTIES THEN TIMESTAMP TRUE TRUNCATE UNDROP UNION UNPIVOT UPDATE USE USING VACUUM "
    "VALUES "
    "VIEW VIEWS WHEN WHERE WINDOW WITH";

/// Keeps the candidates that start with a word, in any letter case.
class Matches {
 public:
  explicit Matches(std::string_view word) : word_(ToLower(word)) {}

  void Offer(const std::string& candidate) {
    if (ToLower(candidate).starts_with(word_)) matches_.insert(candidate);
  }
  std::vector<std::string> Sorted() const { return {matches_.begin(), matches_.end()}; }

 private:
  std::string word_;
  std::set<std::string> matches_;
};

void OfferNames(lake::Lake& lake, std::string_view current_schema, std::string_view statement, std::string_view word,
                Matches& matches) {
  const std::string mentioned = ToLower(statement);
  const std::string qualifier(word.substr(0, word.rfind('.') + 1));
  const bool starts_with_schema = EqualsIgnoreCase(qualifier, std::string(current_schema) + ".");
  const lake::Graph graph = lake::Graph::Load(lake);
  for (const auto& [name, node] : graph.nodes()) {
    if (node.kind == lake::ObjectKind::kMissing) continue;
    matches.Offer(qualifier.empty() ? QuoteIfNeeded(name.is_attached() ? name.Parts().front() : name.schema) + "."
                                    : name.ToSql());
    if (name.is_attached()) continue;
    if (name.schema == current_schema) matches.Offer(QuoteIfNeeded(name.name));
    if (starts_with_schema || EqualsIgnoreCase(qualifier, name.schema + ".")) continue;
    if (mentioned.find(name.name) == std::string::npos) continue;
    for (const Field& column : write::FindColumns(lake, name).value_or(Schema())) {
      matches.Offer(qualifier + QuoteIfNeeded(column.name));
    }
  }
}

}  // namespace

std::vector<std::string> Complete(lake::Lake& lake, std::string_view current_schema, std::string_view statement,
                                  std::string_view word) {
  Matches matches(word);
  const bool is_lower_case = ToLower(word) == word;
  for (const std::string_view keyword : Split(kCompletedKeywords, ' ')) {
    matches.Offer(is_lower_case ? ToLower(keyword) : std::string(keyword));
  }
  for (const std::string& function : plan::FunctionNames()) matches.Offer(function);
  try {
    OfferNames(lake, current_schema, statement, word, matches);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a statement that needs the lake will report the fault
  }
  return matches.Sorted();
}

}  // namespace mlv::cli
