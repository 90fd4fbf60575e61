#pragma once

#include "statements/context.h"

namespace mlv::statements {

/// If the statement only changes comments on the columns of a materialized view, this does so and returns true. The
/// view's rows stay, and its next refresh goes on from them.
bool CommentOnViewColumns(Context& context, const ast::AlterColumns& statement);

}  // namespace mlv::statements
