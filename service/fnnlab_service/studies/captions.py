"""The words for a run or a pair of runs, with the settings named as a form names them."""

from collections.abc import Sequence

from fnnlab_service.studies.labels import value_text
from fnnlab_service.studies.settings import SETTINGS, VALUES
from fnnlab_shared import wording
from fnnlab_shared.i18n import _, translated
from fnnlab_shared.specs.captions import Captions, RunCaptions
from fnnlab_shared.specs.replies import RunState
from fnnlab_shared.specs.study import is_a_race


def captions(runs: Sequence[RunState]) -> Captions:
    verdict, names = "", _names(runs)
    if all(run.status in ("finished", "diverged") for run in runs):
        each = (wording.reached(name, run.summary) for name, run in zip(names, runs, strict=True))
        verdict = wording.verdict(runs, names) or " ".join(filter(None, each)) * is_a_race(runs)
    return Captions(
        verdict=verdict[:1].upper() + verdict[1:],
        caveat=wording.caveat([run.spec for run in runs]),
        runs=[
            RunCaptions(yardsticks=wording.yardsticks(run.summary), remarks=wording.remarks(run))
            for run in runs
        ],
    )


def _names(runs: Sequence[RunState]) -> list[str]:
    varied = wording.differences([run.spec for run in runs])
    path = next((each for each in SETTINGS if each in varied), "loss")
    if path == "model.kind" or (path == "loss" and not runs[0].spec.takes("loss")):
        return [_("“{name}”", name=translated(run.spec.kind.title)) for run in runs]
    if path == "loss":
        return [wording.short_name(run.spec.loss) for run in runs]
    setting = SETTINGS[path]
    values = [wording.flatten(run.spec).get(path) for run in runs]
    texts = (
        setting.empty if v in (None, []) else VALUES.get(str(v), value_text(v)) for v in values
    )
    label = translated(setting.label)
    return [
        _("the run with “{setting}: {value}”", setting=label, value=translated(t)) for t in texts
    ]
