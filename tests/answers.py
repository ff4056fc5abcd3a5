"""How a pupil works out each question of the built-in lessons, without the key."""

import re

import numpy as np
from scipy.special import softmax


def layers(weights, bias, threshold):
    votes = [[1] * len(bias), [0] * len(bias)]
    return [{"weights": weights, "bias": bias}, {"weights": votes, "bias": [threshold, 0]}]


def typed(*values):
    return "; ".join(f"{value:.4f}".replace(".", ",") for value in values)


def share(value):
    return f"{100 * value:.1f} %"


def choose(words):
    return lambda pupil, name: pupil.option(name, words)


def train(**changes):
    def run(pupil, name):
        pupil.runs(name, **changes)

    return run


def row_58(pupil, name):
    return pupil.runs(name)[0].predictions(row=58).outputs[0]


def slope(pupil, _name):
    up, down = (
        -np.log(softmax(pupil.logits("numerical") + np.array([0, 0, h]))[2]) for h in (0.1, -0.1)
    )
    return typed((up - down) / 0.2)


def by_hand(pick):
    """The small network of `backprop`, from the formulas on the sheet."""

    def work_out(pupil, _name):
        text = pupil.step("sums").text.text
        a, b, c = (
            float(re.search(rf"{start} ([\d.]+)", text)[1]) for start in ("z_1 =", "x_1 -", "p =")
        )
        z = [a + 3, 2 - 3 * b]
        error = c * z[0] - 3
        return typed(*pick(a=a, z=z, error=error, signal=c * error))

    return work_out


def eigenvalues(*_):
    return typed(*np.linalg.eigvalsh(np.cov(FOUR_POINTS, bias=True))[::-1])


def played(pupil, name):
    game = pupil.client.new_game(**pupil.step(name).start)
    while not game.over:
        game.pull(len(game.state.choices) % 3)
    return game.state


def own_regret(pupil, name):
    game = played(pupil, name)
    return typed(np.dot(game.pulls, max(game.chances) - np.array(game.chances)))


def in_the_table(row, column, **changes):
    """As the page shows it."""

    def read(pupil, name):
        start = {key: each for key, each in pupil.step(name).start.items() if key != "free"}
        table = pupil.client.simulate(**start | changes).findings().table
        return table[row][table[0].index(column)].split(" ±")[0]

    return read


def from_the_text(work_out):
    return lambda p, name: typed(work_out(*p.numbers_in(p.step(name).text.text)))


def epsilon_greedy(work_out):
    return lambda p, n: typed(
        work_out(p.step(n).start["policy"]["epsilon"], p.step(n).start["arms"])
    )


def next_correction(pupil, name):
    *w, threshold = pupil.runs(name)[0].explain().values["rules"][0]
    for x, y in zip(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), (0, 0, 0, 1), strict=True):
        if error := y - int(x @ w > threshold):
            return typed(*(w + error * x), threshold - error)
    raise AssertionError("One pass was enough.")


def cycle(pupil, name):
    [run] = pupil.runs(name)
    last, *earlier = (run.explain(epoch).values["rules"] for epoch in run.frames()[:-7:-1])
    return str(1 + earlier.index(last))


def from_the_prompt(work_out):
    return lambda p, name: work_out(*p.numbers_in(p.questions[name].prompt.text))


def votes(pupil, name):
    row, k = map(int, pupil.numbers_in(pupil.questions[name].prompt.text))
    voters = [line[1] for line in pupil.runs(name)[0].explain(k, row=row).table[1:]]
    return typed(*map(voters.count, ("Adelie", "Chinstrap", "Gentoo")))


def question_about(feature, pupil, name):
    return next(line for line in pupil.runs(name)[0].explain().table if feature in line[0])


def gini_gain(pupil, name):
    def mixed(counts):
        return counts.sum() * (1 - ((counts / counts.sum()) ** 2).sum())

    branches = np.reshape(pupil.numbers_in(question_about("wind", pupil, name)[1]), (2, 2))
    return typed((mixed(branches.sum(axis=0)) - sum(map(mixed, branches))) / 12)


def alarms(pupil, _name):
    return pupil.numbers_in(pupil.questions["own-recall"].prompt.text)


FOUR_POINTS = [[3, -3, 1, -1], [3, -3, -1, 1]]
WRONG_SETTINGS = {
    "tune": {"training__l2": 5},
    "tame": {"training__l2": 50},
    "interpolate": {},
    "one-weight": {},
    "revive": {},
    "shallow": {"model__depth": 1},
}
RIGHT = {
    "first-sum": from_the_prompt(lambda _, w1, __, w2, ___: typed(w1 + w2)),
    "only-threshold": choose("inputs are 0"),
    "next-correction": next_correction,
    "corrections": lambda p, n: str(p.summary(n).epoch),
    "stops-close": choose("only wrong rows"),
    "cycle": cycle,
    "learn-xor": train(derived__degree=2, training__epochs=50),
    "which-input": choose("product"),
    "distance": from_the_prompt(lambda a, b, c, d: f"{np.hypot(a - c, b - d):.2f}"),
    "votes": votes,
    "unscaled": lambda p, n: share(p.summary(n).test.accuracy),
    "stripes": choose("far larger numbers"),
    "best-k": lambda p, n: str(1 + p.runs(n)[0].metrics().validation.accuracy[1:].argmax()),
    "own-neighbour": choose("its own neighbour"),
    "sky-gain": lambda p, n: question_about("sky", p, n)[-1],
    "wind-gini": gini_gain,
    "shallow": train(model__depth=4),
    "tree-test": lambda p, n: share(p.summary(n, 1).test.accuracy),
    "missed-falls": lambda p, n: str(p.summary(n).test.confusion[0][1]),
    "own-recall": lambda p, n: share(alarms(p, n)[0] / sum(alarms(p, n)[:2])),
    "own-precision": lambda p, n: share(alarms(p, n)[0] / sum(alarms(p, n)[::2])),
    "never-alarms": lambda p, n: "; ".join(
        map(share, (p.summary(n, 1).test.accuracy, p.summary(n, 1).test.recall[0]))
    ),
    "useless-measure": choose("share of the falls"),
    "leak": choose("only after the alarm"),
    "seniors-missed": lambda p, n: str(p.summary(n).test.confusion[0][1]),
    "own-regret": own_regret,
    "best-wins": lambda p, n: typed(50 * max(played(p, n).chances)),
    "regret-by-hand": from_the_text(lambda p, a, q, b, best, _: a * (best - p) + b * (best - q)),
    "luck": choose("the same"),
    "stuck": in_the_table(1, "Stuck"),
    "why-stuck": choose("never"),
    "best-share": epsilon_greedy(lambda epsilon, _: 1 - 2 * epsilon / 3),
    "slope": epsilon_greedy(lambda epsilon, arms: 100 * epsilon * (max(arms) - np.mean(arms))),
    "ucb-a": from_the_text(lambda t, won, n, *_: won / n + np.sqrt(np.log(t) / n)),
    "ucb-b": from_the_text(lambda t, _a, _b, won, n: won / n + np.sqrt(np.log(t) / n)),
    "plausible": choose("1 of 3 scatter"),
    "straight": lambda p, n: [
        at for at, o in enumerate(p.questions[n].options) if "reedy" in o.text
    ],
    "short-game": in_the_table(4, "Regret", steps=20),
    "what-flows-back": choose("How the loss changes"),
    "sums": by_hand(lambda z, **_: z),
    "output": by_hand(lambda error, **_: [error + 2]),
    "row-error": by_hand(lambda error, **_: [error**2 / 2]),
    "top-gradient": by_hand(lambda error, z, **_: [error * z[0], 0, error]),
    "hidden-signals": by_hand(lambda signal, **_: [signal, 0]),
    "bottom-gradient": by_hand(lambda signal, **_: [signal, 3 * signal, signal]),
    "new-weight": by_hand(lambda a, signal, **_: [a - 0.01 * signal]),
    "off-unit": choose("Nothing"),
    "revive": train(architecture__activation="tanh"),
    "interpolate": train(derived__degree=9),
    "learnt-noise": choose("learnt the noise"),
    "validation-rmse": lambda p, n: typed(p.summary(n).validation.rmse),
    "peeking": choose("optimistic"),
    "fits": lambda p, _: str(len(p.client.submit_topic("cross-validation").runs)),
    "chosen-degree": lambda p, _: str(
        *p.client.submit_topic("cross-validation").wait().best.values()
    ),
    "error-floor": lambda *_: typed(0.3**2),
    "more-rows": choose("variance of degree 9"),
    "tame": train(training__l2=0.01),
    "one-weight": train(training__l1=0.3),
    "covariance": lambda *_: typed(*np.cov(FOUR_POINTS, bias=True)[0]),
    "eigenvalues": eigenvalues,
    "ninety": lambda p, _: str(
        1 + (p.client.project("digits", components=30).explained.cumsum() < 0.9).sum()
    ),
    "linear-kernel": choose("only turns"),
    "quadratic-form": lambda *_: str(np.array([1, -1]) @ [[1, 2], [2, 1]] @ [1, -1]),
    "not-closed": choose("difference"),
    "no-proof": choose("may or may not"),
    "same-as-pca": choose("At that of PCA"),
    "beat-pca": train(architecture__activation="tanh"),
    "observe": choose("sure that they are sea"),
    "first-perfect": lambda p, n: str(p.summary(n).first_perfect_epoch),
    "mse-accuracy": lambda p, n: share(p.summary(n, 1).train.accuracy),
    "probabilities": lambda p, _: typed(*p.own_probabilities()),
    "cce": lambda p, _: typed(-np.log(p.own_probabilities()[2])),
    "mse": lambda p, _: typed(((p.own_probabilities() - [0, 0, 1]) ** 2).sum() / 2),
    "largest": lambda p, n: typed(1 / (1 + 2 * np.exp(-2 * p.step(n).start["range"]))),
    "wrong-cce": lambda p, n: typed(-np.log(softmax(p.logits(n))[1])),
    "bounds": choose("CCE grows without bound"),
    "numerical": slope,
    "signals": choose("Sure and wrong"),
    "adam-accuracy": lambda p, n: share(p.summary(n, 1).train.accuracy),
    "few-units": train(
        architecture__hidden=[20], training__learning_rate=0.03, training__epochs=3000
    ),
    "separate": lambda *_: layers([[2, 2]], [0], -0.5),
    "bias": choose("shifts"),
    "and": lambda p, n: str(-p.numbers_in(p.step(n).text.text)[0]),
    "fence": lambda *_: layers([[1, 0], [-1, 0], [0, 1], [0, -1]], [0.5] * 4, -3.5),
    "learnt": lambda p, n: share(p.summary(n).train.accuracy),
    "count": lambda *_: str(64 * 10 + 10),
    "test-accuracy": lambda p, n: share(p.summary(n).test.accuracy),
    "baseline": lambda p, n: share(p.summary(n).test.baseline_accuracy),
    "few-test": lambda p, n: share(p.summary(n).test.accuracy),
    "remedy": choose("More training pictures"),
    "small-reader": train(architecture__hidden=[16], training__learning_rate=0.01),
    "pixel-weights": lambda *_: str(28 * 28 * 10),
    "blue-middle": choose("against"),
    "with-augmentation": lambda p, n: share(p.summary(n, 1).test.accuracy),
    "harmful-change": choose("180"),
    "test-did-not-warn": choose("lack these forms"),
    "other-writers": choose("does not know"),
    "twelve": lambda p, n: share(p.summary(n).test.accuracy),
    "nearest": lambda p, n: share(p.summary(n).test.baseline_accuracy),
    "scaling": choose("trains on"),
    "row-probabilities": lambda p, n: typed(*row_58(p, n)),
    "row-loss": lambda p, n: typed(-np.log(row_58(p, n)[0])),
    "tune": train(training__l2=0.01),
    "rmse": lambda p, n: f"{p.summary(n).test.rmse:.0f}",
}
