"""What to read first: can the fit be trusted, what does it show, and what was it fitted to."""

from stylemix.reports.blocks import Block, Fact, Facts, Section, Text
from stylemix.reports.classes import share_of
from stylemix.reports.comparison import failures
from stylemix.reports.convergence import trust
from stylemix.reports.findings import Findings
from stylemix.reports.wording import class_label, counted, interval, number

OUTCOMES = {
    "groups": "There are groups that use the answer scale differently",
    "degree": "Respondents differ in style by degree, not in groups",
    "none": "No sign of response styles",
    "unclear": "The evidence is unclear",
}


def summary(findings: Findings) -> Section:
    notes = [*findings.model.notes, *findings.result.notes]
    blocks: list[Block] = [
        trust(findings),
        _verdict(findings),
        _facts(findings),
        *failures(findings),
        *(Text(note.text, "warn") for note in notes),
    ]
    return Section(f"Summary: {findings.model.title}", blocks)


def _verdict(findings: Findings) -> Text:
    if verdict := findings.result.verdict:
        return Text(verdict.text, "info", OUTCOMES[verdict.outcome])
    text = "This analysis does not test whether separate groups of respondents exist."
    if any(len(model.classes) > 1 for model in findings.fitted.values()):
        text += (
            " A model with classes can also fit best when people differ only by degree, so read its classes "
            "as a description."
        )
    if len(findings.rivals) == 1:
        return Text(text, "info", "No comparison of models")
    best = findings.fitted[findings.lowest_bic].title
    return Text(text, "info", f"Lowest BIC of the {len(findings.rivals)} models compared: {best}")


def _facts(findings: Findings) -> Facts:
    respondents = findings.result.respondents
    left_out = "; ".join(f"{reason}: {count:,}" for reason, count in respondents.excluded.items())
    uploaded = f"of {respondents.uploaded:,} uploaded" + (f"; {left_out}" if left_out else "")
    items = sum(map(len, findings.scales.values()))
    facts = [
        Fact("Respondents analysed", f"{respondents.analysed:,}", uploaded),
        Fact("Items", f"{items:,}", f"in {counted(len(findings.scales), 'scale')}"),
    ]
    if findings.is_mixture:
        for name, result in findings.model.classes.items():
            limits = interval(share_of(result), ".0%").strip("[]").replace(", ", " to ")
            note = limits and f"95% interval {limits}"
            facts.append(Fact(f"Share: {class_label(name)}", number(result.share, ".0%"), note))
    return Facts(facts)
