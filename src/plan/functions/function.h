#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "plan/expression.h"
#include "plan/volatility.h"

// A function is one row of a table in this folder. The binder, both engines, the incremental rules and the reference
// page all read that row. docs/adding-functions.md explains the notations for signatures and templates.
namespace mlv::plan {

enum class FunctionKind : uint8_t { kScalar, kAggregate, kWindow, kGenerator };

/// A call while it is being resolved.
struct CallSite {
  const FunctionSpec* function = nullptr;
  /// The function's name as the user spelled it, for messages.
  std::string_view name;
  Settings settings;
  /// The bound arguments. A lambda is null here until the chosen form has given its parameters their types.
  Expressions arguments;
  /// For each argument, how many parameters it has as a lambda, or 0. Empty when there are no lambdas.
  std::vector<size_t> lambda_sizes;
  std::function<ExpressionPtr(size_t argument, const std::vector<DataType>& parameters)> bind_lambda;
  bool distinct = false;
  bool ignore_nulls = false;
  /// The type of the result, which is set once a form has been chosen.
  DataType result;
};

/// A hook in resolving a call. It may change the call's arguments and result type, or throw. It returns an expression
/// that replaces the call, or null to carry on.
using CallRule = ExpressionPtr (*)(CallSite& call);

/// One overload of a function.
struct FunctionForm {
  /// The parameters and the result, such as "text string, start int, length int = 1 -> string".
  std::string_view signature;
  /// A DuckDB template, or "@name" for a C++ kernel over all the arguments.
  std::string_view duckdb;
  /// An alternative to `duckdb`: Spark SQL over the parameters, which replaces the call and gives its type.
  std::string_view definition;
  /// If set, `ansi` replaces the `duckdb` template in ANSI mode, and `windowed` replaces it under OVER.
  std::string_view ansi;
  std::string_view windowed;
  /// Runs after the arguments have been cast to the signature's types.
  CallRule refine = nullptr;
};

/// How a generator turns its one argument, an array or a map, into rows.
struct GeneratorShape {
  bool outer = false;         // An empty or NULL argument still gives one row.
  bool has_position = false;  // The first column counts the elements.
  bool has_fields = false;    // Each field of an element is a column.
};

/// How the order of the input rows affects the result of an aggregate or a window function.
enum class OrderEffect : uint8_t {
  kNone,
  kSortsValues,    // The function sorts or counts its values itself, and so takes 0.0 and -0.0 for one value.
  kFloatRounding,  // The order changes the last digits if the values are floating-point numbers, and otherwise nothing.
  kRounding,       // The order changes the last digits.
  kChoice,         // The order decides which values are taken, or how they are arranged.
  kPosition,       // The function counts rows, so it tells apart even those that tie.
};

/// How an aggregate is computed from partial results, which an incremental refresh can keep and merge.
enum class Partials : uint8_t { kNone, kLeast, kGreatest, kCount, kSum, kMean };

/// Which rows of its partition a function reads under OVER.
enum class Reach : uint8_t {
  kFrame,         // The rows of the window's frame.
  kEarlierRow,    // One row that is ordered before the current row.
  kEarlierRows,   // The result is one more than a count of the earlier rows.
  kEarlierRanks,  // The result is one more than a count of the distinct keys of the earlier rows.
  kLaterRows,     // Rows that are ordered after the current row, whatever the frame.
};

/// Which row's value an aggregate gives, if it gives that of the first or the last.
enum class Pick : uint8_t { kNone, kFirst, kLast };

/// The arguments of which Spark's optimiser knows that a NULL makes the result NULL. It then simplifies outer joins.
enum class NullFrom : uint8_t { kUnknown, kFirstArgument, kAnyArgument };

/// The FunctionSpec::display of a binary operator.
inline constexpr std::string_view kInfix = "({0} {name} {1})";

/// Everything that LakeViews knows of one built-in function or operator.
struct FunctionSpec {
  std::string_view name;
  /// The function's other names, separated by spaces.
  std::string_view aliases;
  /// One sentence for the reference page. A function without one is internal: only definitions can call it.
  std::string_view summary;
  /// The overloads. A call takes the first of those that need the fewest casts.
  std::initializer_list<FunctionForm> forms;
  FunctionKind kind = FunctionKind::kScalar;
  Volatility volatility = Volatility::kImmutable;
  /// Runs before a form is chosen.
  CallRule prepare = nullptr;
  /// A template for the default column name, such as "({0} {name} {1})". Empty means `name(arguments)`.
  std::string_view display;
  /// Whether the function takes IGNORE NULLS and RESPECT NULLS.
  bool has_null_treatment = false;
  /// Whether the function takes WITHIN GROUP (ORDER BY ...).
  bool has_order = false;
  /// Whether CHAR operands are padded to one length, as by PadForComparison. Spark does not pad for BETWEEN or nullif.
  bool pads_chars = false;
  GeneratorShape generator;
  /// The template for a view that runs on Spark, if Spark lacks the function or does not spell it `name(arguments)`.
  std::string_view spark;
  /// The default is safe for any aggregate, but makes a repeatable plan sort the aggregate's rows.
  OrderEffect order_effect = OrderEffect::kRounding;
  /// An aggregate that replaces this one for floating-point values in a repeatable plan, because it needs no sort.
  std::string_view repeatable;
  Partials partials = Partials::kNone;
  Reach reach = Reach::kFrame;
  Pick pick = Pick::kNone;
  NullFrom null_from = NullFrom::kUnknown;

  bool IsRank() const { return reach == Reach::kEarlierRows || reach == Reach::kEarlierRanks; }
};

}  // namespace mlv::plan
