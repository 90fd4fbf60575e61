"""A stand-in for the package `pydeequ`. A run returns the requested checks and metrics instead of computing them."""

from dataclasses import dataclass, field
from typing import NoReturn

from .deequ_checks import Check, CheckLevel, Rule
from .deequ_metrics import (
    ApproxCountDistinct,
    ApproxQuantile,
    ApproxQuantiles,
    Completeness,
    Compliance,
    Correlation,
    CountDistinct,
    Distinctness,
    Entropy,
    Maximum,
    MaxLength,
    Mean,
    Metric,
    Minimum,
    MinLength,
    PatternMatch,
    Size,
    StandardDeviation,
    Sum,
    Uniqueness,
    UniqueValueRatio,
)
from .text import refuse

__all__ = [
    "AnalysisRunner",
    "AnalyzerContext",
    "ApproxCountDistinct",
    "ApproxQuantile",
    "ApproxQuantiles",
    "Check",
    "CheckLevel",
    "Completeness",
    "Compliance",
    "Correlation",
    "CountDistinct",
    "Distinctness",
    "Entropy",
    "MaxLength",
    "Maximum",
    "Mean",
    "MinLength",
    "Minimum",
    "PatternMatch",
    "Size",
    "StandardDeviation",
    "Sum",
    "UniqueValueRatio",
    "Uniqueness",
    "VerificationResult",
    "VerificationSuite",
]


@dataclass
class Run:
    spark_session: object
    data: object = None
    rules: list[Rule] = field(default_factory=list)
    metrics: list[Metric] = field(default_factory=list)

    def onData(self, df: object) -> "Run":
        self.data = df
        return self

    def addCheck(self, check: Check) -> "Run":
        self.rules += check.rules
        return self

    def addAnalyzer(self, analyzer: Metric | list[Metric]) -> "Run":
        self.metrics += analyzer if isinstance(analyzer, list) else [analyzer]
        return self

    def run(self) -> "Run":
        return self

    @staticmethod
    def checkResultsAsDataFrame(spark_session: object, result: "Run") -> "Run":
        return result

    successMetricsAsDataFrame = checkResultsAsDataFrame

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        refuse(
            f"{name} of a run of PyDeequ", "A function of fmlv.validate or fmlv.analyze returns its result unchanged."
        )


VerificationSuite = VerificationResult = AnalysisRunner = AnalyzerContext = Run
