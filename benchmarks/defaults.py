"""`python -m benchmarks.defaults [tuning | warnings]`: an upload with no options.

Each table goes through the reader as a CSV file. scikit-learn gets the same training and test
rows, with gaps filled, categories one-hot and numbers standardised, and the better of its default
MLP and its default linear model counts. Scores are accuracy or R², in points, as means over splits.
"""

import io
import math
import sys
import time
import warnings
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
from sklearn import compose, datasets, impute, linear_model, neural_network, pipeline, preprocessing
from threadpoolctl import threadpool_limits

from benchmarks import public_tables
from fnnlab_service.tables.parsing import parse_upload
from fnnlab_shared.datasets.catalogue import Dataset
from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.splits import TEST, TRAIN
from fnnlab_shared.datasets.table import Table
from fnnlab_shared.i18n import recall
from fnnlab_shared.planning.resolve import resolve
from fnnlab_shared.specs.datasets import ReadingOptions
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.run import RunRequest
from fnnlab_worker.engine.recorder import Recorder

WARNINGS = ("leak", "an id", "rare", "guessing", "Overfitting", "luck", "duplicates", "taken as")


def uploaded(frame):
    file = io.BytesIO(frame.to_csv(index=False).encode())
    parsed = parse_upload(file, ReadingOptions(), Limits())
    table = Table.from_packed(parsed.packed)
    return Dataset("own", "own", parsed.info.suggested, lambda: table, uploaded=True, tuned=True)


def ours(dataset, seed):
    plan = resolve(RunRequest(dataset="own", seed=seed), Limits(), lambda _: dataset)
    examples = Examples(plan.table, plan.spec)
    return examples, Recorder(examples).advance(math.inf).ending.summary


def theirs(frame, classes, examples):
    """The scores of the MLP and of the linear model. A target of values is standardised too."""
    x = frame.iloc[examples.selection.source_rows]
    x, y = x.drop(columns="target"), x["target"].to_numpy()
    numbers = list(x.select_dtypes("number"))
    words = [name for name in x if name not in numbers]
    x = x.astype(dict.fromkeys(words, object))
    scaled = pipeline.make_pipeline(
        impute.SimpleImputer(strategy="median"), preprocessing.StandardScaler()
    )
    one_hot = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    prepare = compose.make_column_transformer((scaled, numbers), (one_hot, words))
    train, test = examples.parts == TRAIN, examples.parts == TEST
    known, new = prepare.fit_transform(x[train]), prepare.transform(x[test])
    if classes:
        models = neural_network.MLPClassifier(random_state=0), linear_model.LogisticRegression()
    else:
        models = neural_network.MLPRegressor(random_state=0), linear_model.LinearRegression()
        y = (y - y[train].mean()) / y[train].std()
    return [model.fit(known, y[train]).score(new, y[test]) for model in models]


def main(entries):
    print(f"{'table':26}{'rows':>8}{'cols':>5}  fnnlab    MLP linear   lead  CPU s  warnings")
    leads, single, warned = [], [], Counter()
    for entry in entries:
        frame, classes = public_tables.load(entry)
        dataset, scores, seconds, kinds = uploaded(frame), [], [], Counter()
        for seed in range(42, 42 + (5 if len(frame) < 2500 else 1)):
            start = time.process_time()
            examples, summary = ours(dataset, seed)
            seconds.append(time.process_time() - start)
            scores.append([summary.test.score, *theirs(frame, classes, examples)])
            said = " ".join(map(recall, summary.advice))
            kinds.update([kind for kind in WARNINGS if kind in said] or ["other"] * bool(said))
            warned.update(runs=1, warned=bool(said))
            single.append(100 * (scores[-1][0] - max(scores[-1][1:])))
        own, *others = 100 * np.mean(scores, axis=0)
        leads.append(own - max(others))
        print(
            f"{entry.split(',')[0]:26}{len(frame):8,}{frame.shape[1] - 1:5}{own:8.1f}"
            f"{others[0]:7.1f}{others[1]:7.1f}{leads[-1]:+7.1f}{np.median(seconds):7.2f}  "
            + ", ".join(f"{kind} {count}/{len(scores)}" for kind, count in kinds.items()),
            flush=True,
        )
    print(f"\nLead: mean {np.mean(leads):+.2f}, least {min(leads):+.1f}")
    print(f"On single splits: mean {np.mean(single):+.2f}, least {min(single):+.1f}")
    print(f"{warned['warned']} of {warned['runs']} runs have a warning")


def sound_tables():
    """Drawn so that nothing is wrong with them: enough rows, a clear signal, and some noise."""
    for seed, (rows, columns) in enumerate(product((150, 300, 600, 2000), [2, 4, 8, 16, 30] * 2)):
        telling = max(2, columns // 2)
        x, y = datasets.make_regression(rows, columns, n_informative=telling, random_state=seed)
        y = y / y.std() + np.random.default_rng(seed).normal(0, 0.4, rows)
        frame = pd.DataFrame(x.round(4)).add_prefix("x")
        yield frame.assign(target=y)
        yield frame.assign(target=np.where(y > 0, "high", "low"))
        x, y = datasets.make_blobs(rows, columns, centers=4, cluster_std=3, random_state=seed)
        yield pd.DataFrame(x.round(4)).add_prefix("x").assign(target=y)


def false_alarms():
    advice = [" ".join(map(recall, ours(uploaded(f), 42)[1].advice)) for f in sound_tables()]
    kinds = Counter(kind for said in advice for kind in WARNINGS if kind in said)
    print(f"{sum(map(bool, advice))} of {len(advice)} sound tables have a warning: {dict(kinds)}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn's defaults seldom converge
    with threadpool_limits(1):
        if "warnings" in sys.argv:
            false_alarms()
        else:
            main(public_tables.TUNING if "tuning" in sys.argv else public_tables.REPORT)
