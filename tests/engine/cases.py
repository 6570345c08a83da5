"""Small simulated problems for every kind of model."""

import numpy as np

from stylemix.engine.models.catalogue import model_for
from stylemix.engine.models.conditional import draw_answers, draw_people
from stylemix.engine.models.declaration import Item, Line
from stylemix.engine.models.designs import draw_parameters
from stylemix.engine.models.structure import Structure


def likert(categories, per_scale=4, scales="a"):
    return [Item(f"{s}{k}", s, categories, reversed=k == 1) for s in scales for k in range(per_scale)]


def sliders(per_scale=4, scales="a", ends=((True, True), (True, False), (False, True), (False, False))):
    return [
        Item(f"{s}{k}", s, 3, k == 1, Line(0, 100, 1, *ends[k % len(ends)]))
        for s in scales
        for k in range(per_scale)
    ]


NO_ENDS, BOTH_ENDS = ((False, False),), ((True, True),)

CASES = {
    "gpcm": ("gpcm", likert(5)),
    "gpcm, two categories": ("gpcm", likert(2)),
    "gpcm, two scales": ("gpcm", likert(11, scales="ab")),
    "midpoint-tree": ("midpoint-tree", likert(3)),
    "midpoint-mixture": ("midpoint-mixture", likert(5)),
    "midpoint-mixture, two formats": ("midpoint-mixture", likert(7) + likert(4, scales="b")),
    "ordinal-tree": ("ordinal-tree", likert(4)),
    "extreme-tree": ("extreme-tree", likert(7)),
    "extreme-mixture": ("extreme-mixture", likert(4)),
    "extreme-mixture, two scales": ("extreme-mixture", likert(6, scales="ab")),
    "style-mixture": ("style-mixture", likert(5)),
    "gpcm-mixture-3": ("gpcm-mixture-3", likert(4)),
    "gpcm+careless": ("gpcm+careless", likert(5)),
    "gpcm-extreme": ("gpcm-extreme", likert(4)),
    "gpcm-extreme, two scales": ("gpcm-extreme", likert(5, scales="ab")),
    "gpcm-midpoint": ("gpcm-midpoint", likert(5)),
    "blended-tree": ("blended-tree", likert(4)),
    "blended-tree, with a middle": ("blended-tree", likert(5)),
    "crm": ("crm", sliders(ends=NO_ENDS)),
    "crm, two scales": ("crm", sliders(scales="ab", ends=NO_ENDS)),
    "crm, with ends": ("crm", sliders()),
    "crm-mixture-2": ("crm-mixture-2", sliders()),
    "crm-mixture-2, anchored": ("crm-mixture-2", sliders(), ["a0"]),
    "crm-mixture-3, two scales, one anchored": ("crm-mixture-3", sliders(scales="ab", ends=NO_ENDS), ["a0"]),
    "crm-t": ("crm-t", sliders()),
    "crm+careless": ("crm+careless", sliders()),
    "censored-linear": ("censored-linear", sliders(ends=BOTH_ENDS)),
    "censored-linear+careless": ("censored-linear+careless", sliders(ends=BOTH_ENDS)),
    "sliders beside categories": ("midpoint-mixture", likert(5) + sliders(scales="b", ends=NO_ENDS)),
}


def simulated(key, items, anchors=(), respondents=12, missing=0.2, seed=0):
    """A structure, parameters with unequal shares and correlated traits, and answers from them."""
    rng = np.random.default_rng(seed)
    structure = Structure(model_for(key, anchors), items)
    theta = draw_parameters(structure, rng, rng.uniform(1, 2, len(structure.class_names)))
    theta[: len(structure.slots)] *= rng.uniform(0.8, 1.2, len(structure.slots))
    theta[structure.positives : len(structure.slots)] += rng.normal(
        0, 0.3, len(structure.slots) - structure.positives
    )
    correlated = structure.correlated
    structure.correlation_matrix(theta)[:correlated, :correlated] = 0.4 + 0.6 * np.eye(correlated)
    values = draw_answers(structure, theta, draw_people(structure, theta, respondents, rng), rng)
    values[rng.random(values.shape) < missing] = np.nan
    return structure, theta, values


def grid_of(structure, points=60):
    return np.full((len(structure.class_names), len(structure.traits)), points)
