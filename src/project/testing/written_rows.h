#pragma once

#include <string>

#include "plan/bind_context.h"
#include "project/testing/sandbox.h"
#include "sql/test_script.h"

namespace mlv::project::testing {

/// Computes the rows of a GIVEN or EXPECT clause, with only the columns that the clause names. A column's type comes
/// from `shape`, or else from the clause, or else from its values. `owner` names the table or view in errors, whose
/// positions are in the test's file.
Rows ComputeWrittenRows(const ast::TestRows& written, const Shape& shape, const std::string& owner, Sandbox& sandbox,
                        const plan::BindContext& context);

}  // namespace mlv::project::testing
