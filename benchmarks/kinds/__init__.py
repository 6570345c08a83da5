"""Kinds of simulated survey with a known truth, by name."""

from benchmarks.kinds import more_forms, other_forms, papers, trials, unseen

KINDS = trials.KINDS | papers.KINDS | other_forms.KINDS | more_forms.KINDS | unseen.KINDS
