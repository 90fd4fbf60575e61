#include "plan/binder/time_windows.h"

#include "base/append.h"
#include "base/error_code.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// Adds the aggregate as a window function, and returns its column.
ExpressionPtr AddOver(PlanPtr& rows, const ExpressionPtr& aggregate, const WindowCall& window,
                      const Expressions& keys) {
  const Column result = NewColumn("session", aggregate->type);
  rows = MakePlan(Window{{MakeExpression(window, aggregate->type, Concatenate({aggregate}, keys))}},
                  Concatenate(rows->columns, {result}), {rows});
  return MakeReference(result);
}

/// Adds each row's session. A row starts a new session if every earlier row's gap has ended before it. The running
/// count of such starts numbers the sessions.
PlanPtr AddSessions(PlanPtr rows, const TimeWindow& window, const Expressions& partition) {
  const Columns bounds{NewColumn("start", window.column.type.fields()[0].type),
                       NewColumn("end", window.column.type.fields()[1].type)};
  rows = MakeExtension(std::move(rows), {MakeFieldAccess(window.value, 0), MakeFieldAccess(window.value, 1)}, bounds);
  const ExpressionPtr start = MakeReference(bounds[0]);
  const ExpressionPtr end = MakeReference(bounds[1]);
  rows = MakeFilter(std::move(rows), MakeCall("<", {start, end}));
  WindowCall in_order{
      .partition_count = partition.size(), .order = {SortOrder()}, .frame = WindowFrame{.end = {Value(-1)}}};
  const ExpressionPtr earlier_end = AddOver(rows, MakeCall("max", {end}), in_order, Concatenate(partition, {start}));
  const ExpressionPtr is_first = MakeIf(MakeCall("<=", {start, earlier_end}), MakeInt(0), MakeInt(1));
  in_order.frame.reset();
  const ExpressionPtr number = AddOver(rows, MakeCall("sum", {is_first}), in_order, Concatenate(partition, {start}));
  const Expressions session = Concatenate(partition, {number});
  const WindowCall whole{.partition_count = session.size()};
  const ExpressionPtr first = AddOver(rows, MakeCall("min", {start}), whole, session);
  const ExpressionPtr last = AddOver(rows, MakeCall("max", {end}), whole, session);
  return MakeExtension(rows, {MakeCall("named_struct", {MakeString("start"), first, MakeString("end"), last})},
                       {window.column});
}

}  // namespace

PlanPtr AddTimeWindow(PlanPtr rows, const TimeWindow& window, const Expressions& keys) {
  if (window.column.name == "session_window") {
    Expressions partition = keys;
    if (std::erase_if(partition, [&](const ExpressionPtr& key) { return MentionsAny(key, {window.column}); }) == 0)
      throw Error(ErrorCode::kInvalidQuery, "`session_window` must be a key of the GROUP BY");
    return AddSessions(std::move(rows), window, partition);
  }
  if (window.value->type.Is(TypeId::kArray)) {
    Columns columns = Concatenate(rows->columns, {window.column, NewColumn("pos", TypeId::kInt)});
    return MakePlan(Generate{.array = window.value}, std::move(columns), {std::move(rows)});
  }
  rows = MakeExtension(std::move(rows), {window.value}, {window.column});
  return MakeFilter(rows, MakeCall("isnotnull", {MakeFieldAccess(MakeReference(window.column), 0)}));
}

}  // namespace mlv::plan
