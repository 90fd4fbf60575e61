#pragma once

#include <duckdb.h>

#include <string>
#include <string_view>

#include "base/error.h"

namespace mlv::duck {

/// Encodes an Error as text that DuckDB can carry out of a function. SQL raises one with `error('[CODE] message')`.
std::string EncodeError(const Error& error);

/// Converts DuckDB's error message to an Error, which is the original one if it came from EncodeError. The kind of
/// error is parsed from the text, since not every call of DuckDB reports it separately.
Error TranslateError(std::string_view report);

/// Makes TranslateError pass each message through `explain` first, from now on.
void ExplainReportsBy(std::string (*explain)(std::string_view report));

}  // namespace mlv::duck
