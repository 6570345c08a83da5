"""The models side by side: which fits best, and whether each fit can be trusted."""

from typing import Any

from stylemix.reports.blocks import Block, Cell, Column, Section, Table, Text
from stylemix.reports.charts import FAINT, Axis, Chart, Look, Panel, Series
from stylemix.reports.findings import Findings
from stylemix.reports.wording import number
from stylemix.spec.result import ModelResult

# Each column, and where a model's result holds its value.
Figures = dict[Column, str]


def _criterion(heading: str) -> Column:
    return Column(heading, ",.1f", lowest_wins=True)


_AT_THE_MODE: Figures = {
    Column("Log-likelihood", ",.1f"): "log_likelihood",
    Column("Parameters", ",.0f"): "parameters",
    _criterion("AIC"): "aic",
    _criterion("BIC"): "bic",
    _criterion("Adjusted BIC"): "adjusted_bic",
    _criterion("CAIC"): "caic",
    Column("Entropy", ".2f"): "entropy",
}
_PREDICTIVE: Figures = {
    _criterion("Marginal DIC"): "dic.marginal",
    Column("Penalty", ",.1f"): "dic.marginal_penalty",
    _criterion("WAIC"): "waic.value",
    Column("SE of WAIC", ",.1f"): "waic.se",
    _criterion("LOO"): "loo.value",
    Column("SE of LOO", ",.1f"): "loo.se",
    Column("Unreliable in LOO", ",.0f"): "loo.unreliable_respondents",
}
_CONDITIONAL: Figures = {
    Column("Mean deviance", ",.1f"): "dic.conditional_mean_deviance",
    Column("Plug-in penalty", ",.1f"): "dic.conditional_penalty",
    _criterion("DIC, plug-in"): "dic.conditional",
    Column("Variance penalty", ",.1f"): "dic.conditional_variance_penalty",
    _criterion("DIC, variance"): "dic.conditional_variance",
}
_CONVERGENCE: Figures = {
    Column("Converged"): "diagnostics.converged",
    Column("Starts", ",.0f"): "diagnostics.starts",
    Column("Starts at best", ",.0f"): "diagnostics.starts_at_best",
    Column("Largest R-hat", ".3f"): "diagnostics.max_rhat",
    Column("Least bulk ESS", ",.0f"): "diagnostics.min_ess_bulk",
    Column("Least tail ESS", ",.0f"): "diagnostics.min_ess_tail",
    Column("Divergences", ",.0f"): "diagnostics.divergences",
    Column("CPU seconds", ",.1f"): "cpu_seconds",
}
_PLOTTED = ["BIC", "AIC", "Marginal DIC", "WAIC", "LOO", "DIC, plug-in", "DIC, variance"]


def _value(model: ModelResult, path: str) -> Cell:
    value: Any = model
    for name in path.split("."):
        value = None if value is None else getattr(value, name)
    return ("yes" if value else "no") if isinstance(value, bool) else value


def _table(findings: Findings, title: str, figures: Figures, explanation: str) -> Table:
    """A row for each model that has any of the figures."""
    rows = [
        [model.title, *(_value(model, path) for path in figures.values())]
        for model in findings.fitted.values()
    ]
    filled = [row for row in rows if any(cell is not None for cell in row[1:])]
    return Table(title, [Column("Model"), *figures], filled, explanation).without_empty_columns()


def comparison(findings: Findings) -> Section:
    tables = [
        _table(
            findings,
            "Fit at the best estimate",
            _AT_THE_MODE,
            "AIC, BIC, sample-size-adjusted BIC and CAIC add a penalty for each parameter; the lowest is in "
            "bold. Entropy runs from 0 to 1 and says how cleanly the classes are told apart, not whether "
            "they exist.",
        ),
        _table(
            findings,
            "Predicting new respondents: marginal DIC, WAIC and LOO",
            _PREDICTIVE,
            "DIC is the deviance information criterion, WAIC the widely applicable information criterion, "
            "and LOO leaves out one respondent at a time. Classes and traits are integrated out. The "
            "standard errors (SE) are of each total; those of differences between models are smaller.",
        ),
        _table(
            findings,
            "Conditional DIC, as in the papers",
            _CONDITIONAL,
            "Tijmstra et al. (2018) use the plug-in penalty, and Kim and Bolt (2021) half the variance of "
            "the deviance. Both ask about new answers from the same respondents, so use them to compare "
            "with the papers and not to choose a model.",
        ),
    ]
    blocks: list[Block] = [
        Text("Each criterion weighs how well a model fits against how complex it is. Lower is better."),
        *failures(findings),
        *([_distances(tables)] if len(findings.fitted) > 1 else []),
        *(table for table in tables if table.rows),
    ]
    return Section("Model comparison", blocks)


def failures(findings: Findings) -> list[Text]:
    models = findings.result.models.values()
    return [Text(model.error, "bad", f"{model.title} could not be fitted") for model in models if model.error]


def _distances(tables: list[Table]) -> Chart:
    values = {
        column.heading: {str(row[0]): cell for row in table.rows if isinstance(cell := row[at], float)}
        for table in tables
        for at, column in enumerate(table.columns)
    }
    # AIC stands in for the criteria that need posterior draws.
    plotted = [name for name in _PLOTTED if name in values and not (name == "AIC" and "WAIC" in values)]
    models = [str(row[0]) for row in tables[0].rows]

    def panel(name: str) -> Panel:
        best = min(values[name].values())
        gaps = [value - best for value in values[name].values()]
        texts = [f"+{number(gap, ',.1f' if gap < 10 else ',.0f')}" if gap else "lowest" for gap in gaps]
        bars = Series("bars", [models.index(model) for model in values[name]], gaps, Look(FAINT), texts=texts)
        return Panel(name.replace("DIC, ", "Conditional DIC, "), [bars], models, (0, 1.4 * max(gaps) or 1))

    return Chart(
        "comparison",
        "Distance from the best model",
        "Each bar is a model's distance from the lowest value of that criterion, so shorter is better. "
        "A gap of less than about 10 is too small to rely on.",
        [panel(name) for name in plotted],
        Axis(),
        Axis(style=",.1f", hidden=True),
        sideways=True,
        row_height=0.15 + 0.28 * len(models),
    )


def trust(findings: Findings) -> Text:
    diagnostics = findings.model.diagnostics
    if diagnostics.converged:
        return Text(diagnostics.text, "good", "The fit converged")
    return Text(diagnostics.text, "warn", "Take care with this fit")


def convergence(findings: Findings) -> Section:
    explanation = (
        "The search for the best estimate starts from several points; more than one should reach it."
    )
    if findings.is_bayesian:
        explanation += (
            " R-hat compares the sampler's independent chains and should be at most 1.01. The effective "
            "sample size (ESS) counts how many independent draws they are worth and should be at least 400."
        )
    table = _table(findings, "Convergence of each model", _CONVERGENCE, explanation)
    return Section("Convergence", [trust(findings), table])
