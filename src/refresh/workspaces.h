#pragma once

#include <cstdint>
#include <exception>
#include <optional>

#include "engine/engine.h"
#include "incremental/workspace.h"
#include "refresh/reason.h"

namespace mlv::refresh {

/// Ends an increment that has grown past its budget.
struct RebuildIsCheaper : std::exception {
  explicit RebuildIsCheaper(Reason why) : reason(std::move(why)) {}
  Reason reason;
};

/// Answers questions about sizes from the tables' logs.
class EstimatingWorkspace : public incremental::Workspace {
 public:
  int64_t CountInputRows(const plan::PlanPtr& plan) final;
  double CountRowsPerKey(const plan::PlanPtr& plan, const plan::Expressions& key) final;
};

/// Runs the steps of an increment on an engine.
class EngineWorkspace : public EstimatingWorkspace {
 public:
  /// Throws RebuildIsCheaper once it has kept, or is to compute again, more rows than `budget`.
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
  /// A workspace on the same engine, with a budget of its own or none.
  EngineWorkspace Beside(std::optional<int64_t> budget) const { return {engine_, clock_micros_, budget}; }

 private:
  engine::Engine& engine_;
  int64_t clock_micros_;
  std::optional<int64_t> budget_;
};

/// Runs nothing, so that the whole change comes out as one plan, for people to read.
class DryRunWorkspace final : public EstimatingWorkspace {
 public:
  incremental::HeldRows Hold(const plan::PlanPtr& plan) override { return {.plan = plan}; }
  std::vector<Row> Read(const plan::PlanPtr& plan) override;
  void ExpectFullPass(const plan::PlanPtr&, std::string_view) override {}
  double MeasureRowsPerKey(const plan::PlanPtr&, const plan::Expressions&) override { return 1; }
  const Thresholds& thresholds() const override { return thresholds_; }

 private:
  Thresholds thresholds_;
};

}  // namespace mlv::refresh
