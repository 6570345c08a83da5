"""`result.json`: the comparison of models. A value that does not apply is None."""

from typing import Literal

from stylemix.spec.base import Document
from stylemix.spec.fit_checks import FitCheck
from stylemix.spec.follow_ups import ByScale, WithinClasses
from stylemix.spec.quality import Quality
from stylemix.spec.specification import Spec
from stylemix.spec.survey_size import SurveySize

StyleClaim = Literal["none", "degree", "groups", "exploration"]
Style = Literal["spread", "extremity", "midpoint", "acquiescence"]
Finding = Literal["none", "degree", "groups", "cannot_tell"]
VerdictOutcome = Literal["groups", "degree", "none", "unclear"]

# A difference in BIC (Kass & Raftery 1995).
STRONG_EVIDENCE = 10.0
# With fewer respondents, finding no style says little, and groups are easily imagined.
ENOUGH_RESPONDENTS = 200


class Note(Document):
    """Something that the analyst should know, in plain words, with a stable code."""

    code: str
    text: str
    columns: list[str] = []


class Estimate(Document):
    """A value with its standard error (or posterior SD) and 95% interval."""

    estimate: float | None
    se: float | None = None
    lower: float | None = None
    upper: float | None = None


class Correlation(Estimate):
    traits: tuple[str, str]


class ClassResult(Document):
    """`share` is the class's part of the population; `assigned` counts those most likely in it.

    `description` is what the model assumes of the class, and `behaviour` what its members did.
    `parameters` holds what the class has of its own: trait means and variances, or degrees of freedom.
    """

    description: str
    behaviour: str = ""
    share: float
    se: float | None = None
    lower: float | None = None
    upper: float | None = None
    assigned: int
    average_probability: float | None = None
    parameters: dict[str, Estimate] = {}


class Dic(Document):
    """Marginal DIC, and conditional DIC with the plug-in and the half-variance penalty.

    A joint model has only the marginal one.
    """

    marginal: float
    marginal_penalty: float
    conditional: float | None = None
    conditional_penalty: float | None = None
    conditional_variance: float | None = None
    conditional_variance_penalty: float | None = None
    conditional_mean_deviance: float | None = None


class Predictive(Document):
    """A criterion summed over respondents, on the deviance scale: lower is better."""

    value: float
    se: float
    penalty: float | None = None
    unreliable_respondents: int | None = None


class Diagnostics(Document):
    """`text` says in plain words whether the fit can be trusted, and `converged` agrees with it."""

    converged: bool = False
    text: str = ""
    starts: int | None = None
    starts_at_best: int | None = None
    chains: int | None = None
    draws: int | None = None
    divergences: int | None = None
    max_rhat: float | None = None
    min_ess_bulk: float | None = None
    min_ess_tail: float | None = None


class ModelResult(Document):
    """One model's figures, or its `error`.

    `claim` is what it says of response styles. A `continuous` model's likelihood holds densities, and
    compares only with other such models.
    """

    title: str
    description: str = ""
    claim: StyleClaim | None = None
    error: str | None = None
    sampled: bool = False
    has_effects: bool = False
    continuous: bool = False
    log_likelihood: float | None = None
    log_likelihood_logit: float | None = None
    bic_logit: float | None = None
    parameters: int | None = None
    aic: float | None = None
    bic: float | None = None
    adjusted_bic: float | None = None
    caic: float | None = None
    entropy: float | None = None
    dic: Dic | None = None
    waic: Predictive | None = None
    loo: Predictive | None = None
    cross_validation: Predictive | None = None
    classes: dict[str, ClassResult] = {}
    traits: list[str] = []
    correlations: list[Correlation] = []
    diagnostics: Diagnostics = Diagnostics()
    fit: list[FitCheck] = []
    notes: list[Note] = []
    cpu_seconds: float | None = None


class Respondents(Document):
    """`uploaded` is `analysed` plus the `excluded`, which are counted by reason."""

    uploaded: int
    analysed: int
    excluded: dict[str, int] = {}


class StyleFinding(Document):
    """`text` gives the style's size, or what a questionnaire would need to show it.

    `high` and `low` are the parts of their answers in which its highest and its lowest tenth show it.
    """

    finding: Finding
    text: str
    high: float | None = None
    low: float | None = None


class Verdict(Document):
    """`text` is `paragraphs` joined: the finding, its size, what to do, and the evidence.

    `groups`, `advice` and `evidence` are parts of it. Only `evidence` names models.
    """

    outcome: VerdictOutcome
    model: str
    headline: str
    paragraphs: list[str]
    text: str
    careless_share: float | None = None
    styles: dict[Style, StyleFinding] = {}
    groups: str = ""
    advice: str = ""
    evidence: str = ""


class BootstrapTest(Document):
    """A likelihood ratio test of the `null` model against the `alternative`, by parametric bootstrap.

    `statistic` is twice the gain in log-likelihood, and `simulated` the same on samples from the null model.
    """

    null: str
    alternative: str
    statistic: float
    p_value: float
    simulated: list[float]


class Result(Document):
    """Until it is `complete`, a model without `has_effects` may lack its files and later figures."""

    version: str
    spec: Spec
    complete: bool = True
    respondents: Respondents
    verdict: Verdict
    quality: Quality | None = None
    models: dict[str, ModelResult]
    bootstrap_tests: list[BootstrapTest] = []
    within_classes: WithinClasses | None = None
    by_scale: ByScale | None = None
    survey_size: SurveySize | None = None
    notes: list[Note] = []
