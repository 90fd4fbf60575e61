#include "trace/condition.h"

#include "plan/binder.h"
#include "sql/parser.h"

namespace mlv::trace {

Condition::Condition(std::string text) : text_(std::move(text)) {
  try {
    syntax_ = sql::ParseExpression(text_);
  } catch (Error& error) {
    error.Locate(text_, "--where");
    throw;
  }
}

plan::ExpressionPtr Condition::Bind(const lake::ObjectName& table, const plan::Columns& columns,
                                    plan::Catalog& catalog) const try {
  return plan::BindPredicate(*syntax_, {{.qualifier = {table.schema, table.name}, .columns = columns}},
                             {.catalog = &catalog});
} catch (Error& error) {
  error.Locate(text_, "--where");
  throw;
}

}  // namespace mlv::trace
