#pragma once

#include <optional>

#include "engine/spark/tables.h"
#include "lake/definition.h"
#include "lake/fwd.h"
#include "plan/view_query.h"
#include "sql/statement.h"

// Views that use something which the binder refuses. Spark is given their text, over the sources as we read them.
namespace mlv::view {

/// Whether Spark might run what the binder refused with this error.
bool MayRunOnSpark(const Error& refusal);

/// Binds the tables that the query names, and rewrites its text to use the names under which Spark is given them.
engine::spark::QueryText BindSourcesOfText(const lake::Definition& definition, const plan::BindContext& context);

/// Binds the definition's query as one scan. Without `columns`, it asks Spark for them. A check that the binder refuses
/// is computed by Spark too, and becomes one of the query's inputs, named by the constraint's text.
plan::ViewQuery BindSparkOnly(lake::Lake& lake, const lake::Definition& definition, const plan::BindContext& context,
                              std::optional<Schema> columns);

/// Returns a rule that reads the input in which Spark has computed the check, or `rule` itself if there is none.
ast::Rule RuleOverInputs(const lake::Constraint& constraint, const ast::Rule& rule, const plan::Names& inputs);

}  // namespace mlv::view
