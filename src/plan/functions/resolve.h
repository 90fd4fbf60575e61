#pragma once

#include <string_view>

#include "plan/functions/function.h"
#include "plan/functions/signature.h"

namespace mlv::plan {

/// Calls a function or operator by its SQL name ("and", "=", "coalesce"), coercing the arguments as SQL would. "count"
/// without arguments is `count(*)`.
ExpressionPtr MakeCall(std::string_view name, Expressions arguments, const Settings& settings = {});

/// Builds a struct with the names of `fields`, in which the field at each index has the value `value_of(index)`.
ExpressionPtr MakeStruct(const Schema& fields, const std::function<ExpressionPtr(size_t index)>& value_of);

/// Chooses a form, casts the arguments and types the call. An aggregate or window function gives an AggregateCall
/// without a filter or order, or an expression over several.
ExpressionPtr ResolveCall(CallSite call);

/// Calls a higher-order function on an array or a map. `body` takes the lambda's parameter at `position`.
ExpressionPtr CallWithLambda(std::string_view name, const ExpressionPtr& collection, size_t position,
                             const std::function<ExpressionPtr(const ExpressionPtr&)>& body);

/// The form's signature, parsed once.
const Signature& SignatureOf(const FunctionForm& form);

/// Throws kTypeMismatch from a CallRule. `reason` ends the message, as in "its keys must have an order".
[[noreturn]] void ThrowBadArguments(const CallSite& call, std::string_view reason);

/// A CallRule that refuses a first argument whose values cannot be compared.
ExpressionPtr RequireOrderedArgument(CallSite& call);

}  // namespace mlv::plan
