"""A methods section, filled in from the run."""

from collections.abc import Iterator

from stylemix.engine.models.sources import KIM, TIJMSTRA
from stylemix.reports.blocks import Section, Text
from stylemix.reports.figures.charts import fitted
from stylemix.reports.findings import Findings
from stylemix.reports.sections.equations import equations
from stylemix.reports.sections.quality import quality_method
from stylemix.reports.sections.references import MERKLE, VEHTARI
from stylemix.reports.wording import counted, listed, number
from stylemix.spec.codebook import Likert, Slider
from stylemix.spec.result import STRONG_EVIDENCE


def methods(findings: Findings) -> Section:
    opening = [_data(findings), _models(findings), _test_of_styles(findings)]
    closing = [
        _estimation(findings),
        quality_method(findings),
        " ".join(_checks(findings)),
        _covariates(findings),
    ]
    before, after = ([Text(each) for each in texts if each] for texts in (opening, closing))
    return Section("Method", [*before, *equations(findings), *after])


def _test_of_styles(findings: Findings) -> str:
    if not findings.result.verdict.styles:
        return ""
    return (
        "Styles were added one at a time to a baseline whose traits need not be normal, while "
        f"allowing for careless answers. A style stayed if it lowered BIC by {STRONG_EVIDENCE:.0f}, and its "
        "highest and lowest tenth of respondents differed in 15% of their answers. It was taken to form "
        "groups only if two separate classes fitted better than a normal, skewed or flat style, or if a "
        "mixture led by sample-size-adjusted BIC and predicted held-out respondents better."
    )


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
    asked = [f"{counted(len(scales), 'scale')}: {listed(scales)}"] if spec.scales else []
    asked += [counted(len(spec.single_items), "single item")] if spec.single_items else []
    sentences = [
        f"We analysed the answers of {counted(respondents.analysed, 'respondent')} to {'; and '.join(asked)}."
    ]
    for name, kept in spec.filter.items():
        values = " or ".join(f"“{value}”" if value != "" else "empty" for value in kept)
        sentences.append(f"Only rows whose {name} is {values} were used.")
    if respondents.excluded:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in respondents.excluded.items())
        sentences.append(f"The other rows of the {respondents.uploaded:,} were left out ({reasons}).")
    if spec.reversed:
        sentences.append(f"We reversed {listed([fitted(item, 50) for item in spec.reversed])}.")
    if spec.anchors and (model := findings.declared(findings.key)).takes_anchors and not model.base:
        sentences.append(f"The classes were linked by {listed(spec.anchors)}.")
    if spec.weight:
        sentences.append(
            f"Respondents were weighted by {spec.weight}, with the weights scaled to sum to Kish's effective "
            "sample size."
        )
    if findings.effects and findings.effects.changes:
        sentences.append("The waves share one metric, and changes were estimated within the same people.")
    if spec.waves and spec.waves.person:
        sentences.append("Each of a person's waves is a row, and is counted here as one respondent.")
    if design := spec.design:
        units = [
            f"{kind} ({name})"
            for kind, name in (("strata", design.strata), ("clusters", design.cluster))
            if name
        ]
        allowed = listed(units) or counted(len(design.replicates), "replicate weight")
        sentences.append(f"The errors of comparisons rest on the design's {allowed}.")
    return " ".join(
        [*sentences, "Incomplete rows were kept, with missing answers taken as missing at random."]
    )


def _checks(findings: Findings) -> Iterator[str]:
    result = findings.result
    if checks := findings.model.fit:
        some = checks[0].respondents < result.respondents.analysed
        whose = f"those of {checks[0].respondents:,} random respondents" if some else "the observed ones"
        titles = listed([check.title.lower() for check in checks])
        yield (
            f"To check absolute fit, we compared answers simulated from the reported model with {whose} in "
            f"{titles}. A gap counted if it was both large and beyond chance (1% for each check, by "
            "Bonferroni's rule)."
        )
    if result.within_classes and result.within_classes.classes:
        yield (
            "We refitted one-class models to the respondents assigned to each class, and compared them by "
            f"BIC (after {TIJMSTRA.source.citation})."
        )
    if result.by_scale and result.by_scale.pairs:
        yield (
            "We also fitted the mixture to each scale alone, and estimated how many respondents keep their "
            "class from scale to scale, correcting for misclassification."
        )
    if size := result.survey_size:
        yield (
            f"To estimate the chance of finding a class of {size.share:.0%}, we analysed "
            f"{counted(sum(each.runs for each in size.sizes), 'simulated survey')} of this design."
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
        + " Items that still worked differently between the groups were left out of the adjusted comparison."
        * any(each.biased_items for each in findings.effects.covariates)
    )


def _models(findings: Findings) -> str:
    names = [
        model.title + (f" ({source.citation})" if (source := findings.declared(key).source) else "")
        for key, model in findings.fitted.items()
    ]
    return (
        f"With Stylemix {findings.result.version} (seed {findings.result.spec.seed}) we fitted "
        f"{counted(len(names), 'item response model')}: {'; '.join(names)}. Classes and traits were "
        "integrated out of the likelihood."
    )


def _priors(findings: Findings) -> str:
    if findings.result.spec.priors == "default":
        return "Stylemix's default priors"
    if (paper := findings.declared(findings.key).paper) and paper.priors:
        return f"the published priors ({paper.source.citation})"
    return "Stylemix's weak priors, since no paper gives priors for this model"


def _estimation(findings: Findings) -> str:
    run = findings.model.diagnostics
    method = (
        f"Bayesian, with {_priors(findings)}" if findings.is_bayesian else "by marginal maximum likelihood"
    )
    sentences = [f"Estimation was {method}."]
    if run.starts and run.starts_at_best:
        sentences.append(f"The best solution was reached from {run.starts_at_best} of {run.starts} starts.")
    if findings.is_bayesian and not run.chains:
        sentences.append(
            "This model was not sampled: its estimates come from a normal approximation at the mode."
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
            f"Where given, DIC, WAIC and leave-one-out cross-validation ({VEHTARI.citation}) were "
            f"computed on the marginal likelihood ({MERKLE.citation})."
        )
    if any(model.dic and not model.sampled for model in findings.fitted.values()):
        sentences.append("For models far behind the best, they rest on draws from a normal approximation.")
    if any(model.dic and model.dic.conditional for model in findings.fitted.values()):
        sentences.append(
            f"Conditional DIC follows the papers ({KIM.source.citation}; {TIJMSTRA.source.citation})."
        )
    if findings.result.bootstrap_tests:
        samples = findings.result.spec.bootstrap
        sentences.append(f"Nested models were tested by parametric bootstrap, with {samples:,} samples each.")
    return " ".join(sentences)
