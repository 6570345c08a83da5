"""Every model by its key."""

import re
from collections.abc import Collection

from stylemix.engine.models import likert, slider
from stylemix.engine.models.declaration import Model

MOST_CLASSES = 9
NAMED = {model.key: model for model in (*likert.MODELS, *slider.MODELS)}


def model_for(key: str, anchors: Collection[str] = ()) -> Model:
    """Raises KeyError for a key that is not in the catalogue."""
    if numbered := re.fullmatch(rf"crm-mixture-([1-{MOST_CLASSES}])", key):
        return slider.crm_mixture(int(numbered[1]), anchors)
    return NAMED[key]
