#include <utility>

#include "engine/engine.h"
#include "plan/binder.h"
#include "statements/execute.h"

namespace mlv::statements {

void Execute(Context& context, const ast::QueryPtr& query) {
  const plan::PlanPtr plan = plan::BindQuery(*query, context.Binding());
  Output& output = context.output();
  bool has_begun = false;
  const auto begin = [&] {
    if (std::exchange(has_begun, true)) return;
    output.BeginResult(plan::SchemaOf(*plan), TimeZone::Get(context.session().settings.time_zone));
  };
  context.engine().Stream(context.QueryOf(plan), [&](const Row& row) {
    begin();
    output.AddRow(row);
  });
  begin();
  output.EndResult();
}

}  // namespace mlv::statements
