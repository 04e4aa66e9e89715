"""The four verdicts."""

from enum import StrEnum


class Verdict(StrEnum):
    HOLDS = "holds"
    DEPENDS = "depends on a setting"
    UNDECIDED = "too little evidence"
    FAILS = "does not hold"
