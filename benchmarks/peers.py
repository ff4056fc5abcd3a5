"""The same training in scikit-learn, PyTorch and JAX: softmax, cross entropy, Adam, float32.

Each is given the rows ready, and returns a function that trains and gives the training accuracy.
"""

import warnings
from itertools import pairwise

import numpy as np


def _rows(data):
    inputs, labels = data.part(0)
    training = data.spec.training
    return (
        np.ascontiguousarray(inputs[:, :-1]),
        labels.astype(int),
        training.batch_size or len(labels),
    )


def classifier(data, seed=42, shuffle=None):
    """Shuffling a full batch is of no use, so by default it is switched off for one."""
    from sklearn.neural_network import MLPClassifier

    training = data.spec.training
    return MLPClassifier(
        data.spec.architecture.hidden,
        activation={"sigmoid": "logistic"}.get(name := data.spec.architecture.activation, name),
        alpha=0,
        batch_size=_rows(data)[2],
        learning_rate_init=training.learning_rate,
        max_iter=training.epochs,
        n_iter_no_change=training.epochs,
        shuffle=bool(training.batch_size) if shuffle is None else shuffle,
        random_state=seed,
    )


def with_scikit_learn(data, **options):
    inputs, labels, _ = _rows(data)

    def train():
        with warnings.catch_warnings(action="ignore"):
            model = classifier(data, **options).fit(inputs, labels)
        return lambda: model.score(inputs, labels)

    return train


def with_pytorch(data):
    """One thread, the fused optimiser, and each epoch's rows gathered in one go."""
    import torch

    torch.set_num_threads(1)
    inputs, labels, size = _rows(data)
    x, y, training = torch.from_numpy(inputs), torch.from_numpy(labels), data.spec.training

    known = {"relu": torch.nn.ReLU(True), "tanh": torch.nn.Tanh(), "sigmoid": torch.nn.Sigmoid()}
    activation = known[data.spec.architecture.activation]

    def train():
        torch.manual_seed(42)
        layers = [torch.nn.Linear(*pair) for pair in pairwise(data.layer_sizes)]
        model = torch.nn.Sequential(*(m for each in layers for m in (each, activation)))[:-1]
        optimiser = torch.optim.Adam(model.parameters(), training.learning_rate, fused=True)
        for _ in range(training.epochs):
            order = torch.randperm(len(y)) if size < len(y) else slice(None)
            for some_x, some_y in zip(x[order].split(size), y[order].split(size), strict=True):
                optimiser.zero_grad()
                loss = torch.nn.functional.cross_entropy(model(some_x), some_y)
                loss.backward()
                optimiser.step()
            loss.item()
        return lambda: (model(x).argmax(1) == y).float().mean().item()

    return train


def with_jax(data):
    """The whole run is one compiled program, which is compiled before it is timed."""
    import jax
    import jax.numpy as jnp
    import optax

    inputs, labels, size = _rows(data)
    x, y, training = jnp.asarray(inputs), jnp.asarray(labels), data.spec.training
    adam, whole = optax.adam(training.learning_rate), len(y) - len(y) % size

    activation = getattr(jax.nn, data.spec.architecture.activation)

    def logits(layers, a):
        for weights, bias in layers[:-1]:
            a = activation(a @ weights + bias)
        return a @ layers[-1][0] + layers[-1][1]

    def loss(layers, some_x, some_y):
        return optax.softmax_cross_entropy_with_integer_labels(
            logits(layers, some_x), some_y
        ).mean()

    def step(state, batch):
        value, gradient = jax.value_and_grad(loss)(state[0], *batch)
        change, memory = adam.update(gradient, state[1])
        return (optax.apply_updates(state[0], change), memory), value

    def epoch(state, order):
        if size == len(y):
            return step(state, (x, y))
        batches = order[:whole].reshape(-1, size)
        state, values = jax.lax.scan(step, state, (x[batches], y[batches]))
        if whole < len(y):
            state, _ = step(state, (x[order[whole:]], y[order[whole:]]))
        return state, values.mean()

    def run(key, orders):
        draw = jax.nn.initializers.he_normal()
        pairs = enumerate(pairwise(data.layer_sizes))
        layers = [(draw(jax.random.fold_in(key, n), pair), jnp.zeros(pair[1])) for n, pair in pairs]
        (layers, _), losses = jax.lax.scan(epoch, (layers, adam.init(layers)), orders)
        return layers, losses

    compiled = jax.jit(run)

    def train():
        # NumPy shuffles several times as fast as JAX does on a CPU.
        rows = np.arange(len(y) * (size < len(y)), dtype=np.int32)
        orders = np.random.default_rng(42).permuted(np.tile(rows, (training.epochs, 1)), axis=1)
        layers = jax.block_until_ready(compiled(jax.random.key(42), orders))[0]
        return lambda: float((logits(layers, x).argmax(1) == y).mean())

    train()
    return train
