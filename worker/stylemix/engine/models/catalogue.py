"""Every model by its key."""

import re
from collections.abc import Collection

from stylemix.engine.models import likert, more_classes, rivals, slider
from stylemix.engine.models.declaration import Model

MOST_CLASSES = 9
NAMED = {
    model.key: model for model in (*likert.MODELS, more_classes.STYLE_MIXTURE, *rivals.MODELS, *slider.MODELS)
}


def model_for(key: str, anchors: Collection[str] = ()) -> Model:
    """Raises KeyError for a key that is not in the catalogue."""
    base = key.removesuffix("+careless")
    if numbered := re.fullmatch(rf"(crm|gpcm)-mixture-([1-{MOST_CLASSES}])", base):
        classes = int(numbered[2])
        model = (
            slider.crm_mixture(classes, anchors)
            if numbered[1] == "crm"
            else more_classes.gpcm_mixture(classes)
        )
    else:
        model = NAMED[base]
    return model if base == key else more_classes.with_careless(model)
