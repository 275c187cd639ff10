"""The one training loop. Only `fit` imports this module, and with it JAX.

Compiling costs more than a whole fit, so the compiled function sees only padded shapes: the host
shuffles the rows and hands over a fixed block of batches with the range of those to run.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from threading import Lock
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from cardiokit.core.arrays import Floats
from cardiokit.core.errors import CardiokitError
from cardiokit.estimators.networks.layers import Array, Settings, Weights, bucket
from cardiokit.estimators.networks.objective import Batch, Network, Objective, Trained
from cardiokit.estimators.networks.packing import Packing
from cardiokit.estimators.networks.tracing import training_pass

_BLOCK_ROWS = 8192
_RECENCY = 3  # the average weighs a step by about the square of its number
# One thread per fit: folds already fill the cores, and sums then have one order on any number.
# The barrier pass would remove the barriers of `tracing._dense` before they have had effect.
_COMPILER_OPTIONS: dict[str, Any] = {
    "xla_cpu_multi_thread_eigen": False,
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner,cse_barrier_expander",
    "xla_cpu_prefer_vector_width": 512,
}

_compiled: dict[Any, Callable[..., Any]] = {}
_locks: dict[Any, Any] = {}


class _Block(NamedTuple):
    """Stacked batches with a noise seed each."""

    batches: Batch
    seeds: Array


class _State(NamedTuple):
    """The packed weights, the optimiser's memory, and the weights' running average, if wanted."""

    packed: Weights
    memory: Any
    average: Weights
    n_steps: Array


def train(network: Network, rows: Batch, *, epochs: int, **schedule: Any) -> Trained:
    """The network after `epochs` of `descend`."""
    return next(descend(network, rows, [epochs], **schedule))


def descend(
    network: Network,
    rows: Batch,
    pauses: Sequence[int],
    *,
    learning_rate: float,
    batch_size: int,
    rng: np.random.Generator,
) -> Iterator[Trained]:
    """Descend the network's objective in minibatches, and yield it after each of `pauses` epochs.

    The rows are reshuffled every epoch, and count the same in a short last batch as in a full one.
    """
    objective, packing = network.objective, Packing(tuple(network.padded_shapes.items()))
    settings = {
        name: np.float32(value) if isinstance(value, float) else np.int32(value)
        for name, value in network.settings.items()
    }
    batch_size = min(batch_size, bucket(len(rows.X), 128))
    per_epoch, per_block = -(-len(rows.X) // batch_size), max(1, _BLOCK_ROWS // batch_size)
    blocks = _blocks(rows, network.padded_columns, batch_size, per_epoch, per_block, rng)
    state, sums, done = _first_state(objective, packing, network.weights), [], 0
    for epochs in pauses:
        with _own_configuration():
            while steps_left := epochs * per_epoch - done:
                if not (start := done % per_block):
                    block = next(blocks)
                stop = min(start + steps_left, per_block)
                steps = np.array([start, stop], np.int32)
                arguments = state, block, steps, np.float32(learning_rate), settings
                state, block_sums = _compile(objective, packing, arguments)(*arguments)
                sums.append(np.asarray(block_sums)[start:stop])
                _check_finite(sums[-1], learning_rate)
                done += stop - start
        weights = packing.unpack(state.average or state.packed, like=network.weights)
        for values in weights.values():
            _check_finite(values, learning_rate)
        by_epoch = np.vstack(sums).reshape(epochs, -1, 3).sum(axis=1, dtype=np.float64)
        yield Trained(weights, *(by_epoch[:, :2].T / by_epoch[:, 2]))


@contextmanager
def _own_configuration() -> Iterator[None]:
    """Set aside the user's JAX options, in this thread only."""
    with (
        jax.default_device("cpu"),
        jax.enable_x64(False),
        jax.numpy_rank_promotion("allow"),
        jax.numpy_dtype_promotion("standard"),
    ):
        yield


def _check_finite(values: Floats, learning_rate: float) -> None:
    if not np.isfinite(values).all():
        raise CardiokitError(
            f"Training diverged at a learning rate of {learning_rate:g}. "
            "Lower the rate, and standardise the columns."
        )


def _blocks(
    rows: Batch,
    n_columns: int,
    batch_size: int,
    per_epoch: int,
    per_block: int,
    rng: np.random.Generator,
) -> Iterator[_Block]:
    n_rows = len(rows.X)
    # One more row, of zeros and with no share, fills the short batches.
    X = np.zeros((n_rows + 1, n_columns), np.float32)
    with np.errstate(over="ignore"):  # an infinity is reported as divergence
        X[:-1, : rows.X.shape[1]] = rows.X
    y = np.append(rows.y, 0).astype(np.int32)
    share = np.append(rows.share / min(batch_size, n_rows), 0).astype(np.float32)
    filler = np.full(per_epoch * batch_size - n_rows, n_rows)
    queue = np.empty((0, batch_size), np.intp)
    while True:
        n_epochs = -(-(per_block - len(queue)) // per_epoch)
        orders = [np.append(rng.permutation(n_rows), filler) for _ in range(n_epochs)]
        if orders:
            queue = np.vstack([queue, np.reshape(orders, (-1, batch_size))])
        index, queue = queue[:per_block], queue[per_block:]
        yield _Block(
            Batch(X.take(index, axis=0), y[index], share[index]),
            rng.integers(2**32, size=per_block, dtype=np.uint32),
        )


def _optimiser(objective: Objective, learning_rate: Array) -> Any:
    if objective.momentum is None:
        descent = optax.adam(learning_rate, eps=objective.epsilon)
    else:
        descent = optax.sgd(learning_rate, objective.momentum)
    if objective.max_gradient_norm is None:
        return descent
    return optax.chain(optax.clip_by_global_norm(objective.max_gradient_norm), descent)


def _first_state(objective: Objective, packing: Packing, weights: Weights) -> _State:
    """Both optimisers start from zeros; making them in NumPy compiles nothing."""
    packed = packing.pack(weights)
    memory = jax.tree.map(np.zeros_like, _memory_shapes(objective, packing))
    return _State(packed, memory, packing.pack(weights) if objective.averaged else {}, np.int32(0))


@cache
def _memory_shapes(objective: Objective, packing: Packing) -> Any:
    packed = packing.pack({name: np.zeros(shape) for name, shape in packing.shapes})
    with _own_configuration():
        shapes = jax.eval_shape(_optimiser(objective, 1.0).init, packed)
    return jax.tree.map(lambda part: np.broadcast_to(part.dtype.type(0), part.shape), shapes)


def _compile(objective: Objective, packing: Packing, arguments: Any) -> Callable[..., Any]:
    """`_advance` for these shapes. Of the threads that want it, one compiles and the rest wait."""
    key = objective, packing, arguments[1].batches.X.shape
    with _locks.setdefault(key, Lock()):
        if key not in _compiled:
            advance = jax.jit(partial(_advance, objective, packing), donate_argnums=0)
            _compiled[key] = _with_accepted_options(advance.lower(*arguments).compile)
    return _compiled[key]


def _with_accepted_options(build: Callable[..., Any]) -> Callable[..., Any]:
    """XLA's names are no stable interface and only buy speed, so the last go until it compiles."""
    options = dict(_COMPILER_OPTIONS)
    while options:
        with suppress(Exception):
            return build(options)
        options.popitem()
    return build()


def _advance(
    objective: Objective,
    packing: Packing,
    state: _State,
    block: _Block,
    steps: Array,
    learning_rate: Array,
    settings: Settings,
) -> Any:
    """The state after a range of `steps`, and each one's weighted sums of losses, hits and rows."""
    optimiser = _optimiser(objective, learning_rate)

    def cost(packed: Weights, batch: Batch, seed: Array) -> Any:
        outcome = objective.loss(training_pass(seed), packing.padded(packed), batch, settings)
        per_row = jnp.stack(jnp.broadcast_arrays(outcome.row_losses, outcome.row_hits, 1.0))
        return outcome.cost, (per_row * batch.share).sum(axis=1)

    def step(k: Array, carried: Any) -> Any:
        (packed, memory, average, n_steps), sums = carried
        batch = Batch(*(part[k] for part in block.batches))
        gradient, batch_sums = jax.grad(cost, has_aux=True)(packed, batch, block.seeds[k])
        change, memory = optimiser.update(gradient, memory)
        packed, share = optax.apply_updates(packed, change), _RECENCY / (n_steps + _RECENCY)
        average = {name: old + share * (packed[name] - old) for name, old in average.items()}
        return _State(packed, memory, average, n_steps + 1), sums.at[k].set(batch_sums)

    return jax.lax.fori_loop(steps[0], steps[1], step, (state, jnp.zeros((len(block.seeds), 3))))
