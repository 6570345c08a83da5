"""A methods paragraph and its references, filled in from the run."""

import re
from typing import NamedTuple

from stylemix.reports.blocks import Section, Text
from stylemix.reports.findings import Findings
from stylemix.reports.wording import counted, listed, number
from stylemix.spec.codebook import Likert, Slider


class Reference(NamedTuple):
    citation: str
    work: str
    journal: str
    place: str


_KIM = Reference(
    "Kim & Bolt, 2021",
    "Kim, N., & Bolt, D. M. (2021). A mixture IRTree model for extreme response style: Accounting for "
    "response process uncertainty.",
    "Educational and Psychological Measurement, 81",
    "(1), 131–154.",
)
_MERKLE = Reference(
    "Merkle et al., 2019",
    "Merkle, E. C., Furr, D., & Rabe-Hesketh, S. (2019). Bayesian comparison of latent variable models: "
    "Conditional versus marginal likelihoods.",
    "Psychometrika, 84",
    "(3), 802–829.",
)
_MURAKI = Reference(
    "Muraki, 1992",
    "Muraki, E. (1992). A generalized partial credit model: Application of an EM algorithm.",
    "Applied Psychological Measurement, 16",
    "(2), 159–176.",
)
_SAMEJIMA = Reference(
    "Samejima, 1973",
    "Samejima, F. (1973). Homogeneous case of the continuous response model.",
    "Psychometrika, 38",
    "(2), 203–219.",
)
_TIJMSTRA = Reference(
    "Tijmstra et al., 2018",
    "Tijmstra, J., Bolsinova, M., & Jeon, M. (2018). General mixture item response models with different "
    "item response structures: Exposition with an application to Likert scales.",
    "Behavior Research Methods, 50",
    "(6), 2325–2344.",
)
_VEHTARI = Reference(
    "Vehtari et al., 2017",
    "Vehtari, A., Gelman, A., & Gabry, J. (2017). Practical Bayesian model evaluation using leave-one-out "
    "cross-validation and WAIC.",
    "Statistics and Computing, 27",
    "(5), 1413–1432.",
)
_ZOPLUOGLU = Reference(
    "Zopluoglu, 2020",
    "Zopluoglu, C. (2020). A finite mixture item response theory model for continuous measurement outcomes.",
    "Educational and Psychological Measurement, 80",
    "(2), 346–364.",
)
_SOURCES = {
    "gpcm": _MURAKI,
    "midpoint-tree": _TIJMSTRA,
    "midpoint-mixture": _TIJMSTRA,
    "ordinal-tree": _KIM,
    "extreme-tree": _KIM,
    "extreme-mixture": _KIM,
    "crm": _SAMEJIMA,
    "crm-mixture": _ZOPLUOGLU,
}


def _source(key: str) -> Reference | None:
    return _SOURCES.get(re.sub(r"-\d.*|\+careless", "", key))


def references(findings: Findings) -> list[Reference]:
    cited = {source for key in findings.fitted if (source := _source(key))}
    if any(model.dic for model in findings.fitted.values()):
        cited |= {_KIM, _MERKLE, _TIJMSTRA, _VEHTARI}
    if any(model.bic_logit for model in findings.fitted.values()):
        cited.add(_ZOPLUOGLU)
    return sorted(cited)


def methods(findings: Findings) -> Section:
    paragraphs = [_data(findings), f"{_models(findings)} {_estimation(findings)}", _covariates(findings)]
    return Section("Method", [Text(each) for each in paragraphs if each])


def _answered_on(answers: Likert | Slider) -> str:
    if isinstance(answers, Slider):
        return f"a slider from {answers.min:g} to {answers.max:g}"
    return f"{len(answers.categories)} ordered categories"


def _data(findings: Findings) -> str:
    spec, respondents = findings.result.spec, findings.result.respondents
    scales = [
        f"{name} ({counted(len(items), 'item')}, answered on {_answered_on(spec.format_of(name))})"
        for name, items in findings.scales.items()
    ]
    sentences = [
        f"We analysed the answers of {counted(respondents.analysed, 'respondent')} to "
        f"{counted(len(scales), 'scale')}: {listed(scales)}."
    ]
    if respondents.excluded:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in respondents.excluded.items())
        sentences.append(f"The other rows of the {respondents.uploaded:,} were left out ({reasons}).")
    if spec.reversed:
        sentences.append(f"We reversed {listed(spec.reversed)}.")
    if spec.anchors:
        sentences.append(f"The classes of slider mixtures were linked by {listed(spec.anchors)}.")
    if spec.weight:
        sentences.append(
            f"Respondents were weighted by {spec.weight}, with the weights scaled to sum to Kish's effective "
            "sample size; strata and clusters were not modelled."
        )
    return " ".join(
        [*sentences, "Incomplete rows were kept, with missing answers taken as missing at random."]
    )


def _covariates(findings: Findings) -> str:
    if not (findings.effects and findings.effects.covariates):
        return ""
    names = listed([each.name for each in findings.effects.covariates])
    return (
        f"We regressed {'class membership and ' if findings.is_mixture else ''}the latent traits on {names}, "
        "using each respondent's likelihood in place of estimated scores. The item parameters were "
        f"{'fitted again with the covariates' if findings.effects.refitted else 'held at their estimates'}. "
        "The 95% intervals rest on robust standard errors, and include the item parameters' uncertainty."
    )


def _models(findings: Findings) -> str:
    names = [
        model.title + (f" ({source.citation})" if (source := _source(key)) else "")
        for key, model in findings.fitted.items()
    ]
    return (
        f"With Stylemix {findings.result.version} (seed {findings.result.spec.seed}) we fitted "
        f"{counted(len(names), 'item response model')}: {'; '.join(names)}. Classes and traits were "
        f"integrated out of the likelihood. The estimates reported are those of: {findings.model.title}."
    )


def _estimation(findings: Findings) -> str:
    run = findings.model.diagnostics
    priors = "the published priors" if findings.result.spec.priors == "paper" else "Stylemix's default priors"
    method = f"Bayesian, with {priors}" if findings.is_bayesian else "by marginal maximum likelihood"
    sentences = [f"Estimation was {method}."]
    if run.starts and run.starts_at_best:
        sentences.append(f"The best solution was reached from {run.starts_at_best} of {run.starts} starts.")
    if findings.is_bayesian and not run.chains:
        sentences.append(
            "This model was not sampled: its estimates are the posterior mode, with Laplace intervals."
        )
    if run.chains:
        sentences.append(
            f"We sampled the posterior with {run.chains} Markov chains; the largest R-hat was "
            f"{number(run.max_rhat, '.3f')}, and the smallest bulk and tail effective sample sizes were "
            f"{number(run.min_ess_bulk, ',.0f')} and {number(run.min_ess_tail, ',.0f')}."
        )
    if not run.converged:
        sentences.append("The fit did not meet the convergence criteria.")
    if any(model.dic for model in findings.fitted.values()):
        sentences.append(
            f"We report BIC, DIC, WAIC and leave-one-out cross-validation ({_VEHTARI.citation}) on the "
            f"marginal likelihood ({_MERKLE.citation}), and conditional DIC ({_KIM.citation}; "
            f"{_TIJMSTRA.citation})."
        )
    else:
        sentences.append("We report AIC, BIC, sample-size-adjusted BIC and CAIC.")
    if any(model.cross_validation for model in findings.fitted.values()):
        sentences.append(
            "The verdict rests on BIC, adjusted BIC and cross-validation by respondent, at each model's mode."
        )
    if findings.result.bootstrap_tests:
        samples = findings.result.spec.bootstrap
        sentences.append(f"Nested models were tested by parametric bootstrap, with {samples:,} samples each.")
    return " ".join(sentences)
