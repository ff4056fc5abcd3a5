"""The values that a model's settings can take, with their titles. They come from maths/."""

from fnnlab_shared.i18n import marked
from fnnlab_shared.maths.activations import ACTIVATIONS
from fnnlab_shared.maths.losses import LOSSES
from fnnlab_shared.maths.optimisers import OPTIMISERS
from fnnlab_shared.maths.splitting import CRITERIA
from fnnlab_shared.specs.kinds import KINDS

CHOICES = {
    "kind": {name: each.title for name, each in KINDS.items()},
    "criterion": {name: each.title for name, each in CRITERIA.items()},
    "activation": {name: each.title for name, each in ACTIVATIONS.items()},
    "loss": {name: each.title for suited in LOSSES.values() for name, each in suited.items()},
    "optimizer": {name: each.title for name, each in OPTIMISERS.items()}
    | {"exact": marked("Exact solution")},
}
