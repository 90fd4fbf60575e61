#pragma once

#include <cstdint>
#include <exception>
#include <optional>

#include "engine/engine.h"
#include "incremental/workspace.h"
#include "refresh/reason.h"

namespace mlv::refresh {

/// Thrown to end an increment that has exceeded its budget.
struct RebuildIsCheaper : std::exception {
  explicit RebuildIsCheaper(Reason why) : reason(std::move(why)) {}
  Reason reason;
};

/// A base for workspaces, which estimates row counts from the tables' logs.
class EstimatingWorkspace : public incremental::Workspace {
 public:
  int64_t CountInputRows(const plan::PlanPtr& plan) final;
  double CountRowsPerKey(const plan::PlanPtr& plan, const plan::Expressions& key) final;
};

/// Runs the steps of an increment on an engine.
class EngineWorkspace : public EstimatingWorkspace {
 public:
  /// The workspace throws RebuildIsCheaper once the rows that it has held or must recompute exceed `budget`.
  EngineWorkspace(engine::Engine& engine, int64_t clock_micros, std::optional<int64_t> budget = {})
      : engine_(engine), clock_micros_(clock_micros), budget_(budget) {}

  incremental::HeldRows Hold(const plan::PlanPtr& plan) override;
  std::vector<Row> Read(const plan::PlanPtr& plan) override;
  void ExpectFullPass(const plan::PlanPtr& plan, std::string_view cause) override;
  double MeasureRowsPerKey(const plan::PlanPtr& plan, const plan::Expressions& key) override {
    return engine_.MeasureRowsPerKey({.plan = plan, .clock_micros = clock_micros_}, key);
  }
  const Thresholds& thresholds() const override { return engine_.thresholds(); }

  /// What is left of the budget, if there is one.
  const std::optional<int64_t>& budget() const { return budget_; }
  void Spend(int64_t rows, Reason reason);
  /// Returns another workspace on the same engine, with its own budget or none.
  EngineWorkspace WithBudget(std::optional<int64_t> budget) const { return {engine_, clock_micros_, budget}; }

 private:
  engine::Engine& engine_;
  int64_t clock_micros_;
  std::optional<int64_t> budget_;
};

}  // namespace mlv::refresh
