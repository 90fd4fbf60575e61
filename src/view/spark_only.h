#pragma once

#include <optional>

#include "engine/spark/tables.h"
#include "lake/definition.h"
#include "lake/lake.h"
#include "plan/view_query.h"
#include "sql/statement.h"

// Views that use something which the binder refuses. Spark is given their text, over the sources as we read them.
namespace mlv::view {

/// Whether Spark might run what the binder refused with this error.
bool MayRunOnSpark(const Error& refusal);

/// The tables that such a query names, bound, under the names that its rewritten text gives them.
engine::spark::QueryText BindSourcesOfText(const lake::Definition& definition, const plan::BindContext& context);

/// Binds the definition's query as one scan. Without `columns`, it asks Spark for them. A check that the binder refuses
/// is left to Spark too, as one of the query's inputs that has the check's text for its name.
plan::ViewQuery BindSparkOnly(lake::Lake& lake, const lake::Definition& definition, const plan::BindContext& context,
                              std::optional<Schema> columns);

/// The rule, or one that reads the input in which Spark has computed it.
ast::Rule RuleOverInputs(const lake::Constraint& constraint, const ast::Rule& rule, const plan::Names& inputs);

}  // namespace mlv::view
