"""The causal decoder of Power et al. (2022), which reads "x ∘ y =" and predicts the next token.

Its layers normalize after each residual sum, and have ReLUs, no biases in their linear maps and no dropout.
"""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gengap._support.arguments import MOST_LAYERS, require_whole
from gengap.nets.lookup import look_up
from gengap.nets.products import product, transposed

# PyTorch's constant under the square root of a layer norm.
EPSILON = 1e-5


def decoder_parameters(rng: Generator, *, tokens: int, width: int, layers: int) -> dict[str, Any]:
    """PyTorch's defaults: a standard normal embedding, and matrices uniform on ±1/√fan_in.

    The embedding's last two rows are "∘" and "=". The readout scores the `tokens` possible answers.
    """
    require_whole(1, tokens=tokens, width=width)
    require_whole(1, MOST_LAYERS, layers=layers)

    def matrix(fan_in: int, units: int) -> NDArray:
        return rng.uniform(-(fan_in**-0.5), fan_in**-0.5, (fan_in, units)).astype(np.float32)

    def layer() -> dict[str, Any]:
        attention = {name: matrix(width, width) for name in ("query", "key", "value", "mix")}
        norms = {name: (np.ones(width, np.float32), np.zeros(width, np.float32)) for name in ("norm_1", "norm_2")}
        return attention | norms | {"expand": matrix(width, 4 * width), "contract": matrix(4 * width, width)}

    return {
        "embedding": rng.standard_normal((tokens + 2, width), np.float32),
        "layers": [layer() for _ in range(layers)],
        "readout": matrix(width, tokens),
    }


def decoder(parameters: dict[str, Any], pairs: jax.Array, *, heads: int) -> jax.Array:
    """The logits at "=", for each pair (x, y), with under half the arithmetic of a pass over every position.

    Attention looks only backwards, so the opening "x ∘" has one row for each x, rather than each pair, in every layer.
    The closing "y =" has one for each y until it first attends. The last layer needs to finish only "=".
    Streams have the axes position, row and unit.
    """
    embedding, layers = parameters["embedding"], parameters["layers"]
    if heads < 1 or embedding.shape[1] % heads:
        raise ValueError(f"heads = {heads} should divide the width of {embedding.shape[1]}")
    operands, signs, places = embedding[:-2], embedding[-2:], _sinusoids(4, embedding.shape[1])
    opening, closing = (jnp.stack([operands, jnp.broadcast_to(sign, operands.shape)]) for sign in signs)
    opening, closing = opening + places[:2, None], closing + places[2:, None]
    x, y = pairs.T
    for index, layer in enumerate(layers):
        by_pair, last = partial(look_up, keys=y) if index == 0 else jnp.asarray, index == len(layers) - 1
        early = [_linear(opening, layer[name]) for name in ("key", "value")]
        late = [by_pair(_linear(closing, layer[name])) for name in ("key", "value")]
        keys, values = ([*look_up(table, x), *own] for table, own in zip(early, late, strict=True))
        closing = closing[-1:] if last else closing
        attended = _attend(by_pair(_linear(closing, layer["query"])), keys, values, heads)
        closing = _finish(layer, by_pair(closing), attended)
        if not last:
            attended = _attend(_linear(opening, layer["query"]), list(early[0]), list(early[1]), heads)
            opening = _finish(layer, opening, attended)
    return product(closing[-1], parameters["readout"])


def _sinusoids(positions: int, width: int) -> NDArray:
    """sin(t / 10000^(i / width)) in each even column i of row t, and the cosine in the next."""
    columns = np.arange(width)
    angles = np.arange(positions)[:, None] / 10000 ** ((columns - columns % 2) / width)
    return np.where(columns % 2, np.cos(angles), np.sin(angles)).astype(np.float32)


def _attend(queries: jax.Array, keys: list[jax.Array], values: list[jax.Array], heads: int) -> jax.Array:
    """Σ_j softmax_j(q · k_j / √size) v_j in each head, over the positions up to the query's. The queries come last.

    With so few positions, plain sums are much faster than a batch of tiny matrix products. XLA is slow along a short
    last axis, so scores have the rows last, and a matrix of zeros and ones sums over each head's units.
    """
    _, rows, width = queries.shape
    in_head = np.repeat(np.eye(heads, dtype=np.float32), width // heads, axis=1)
    attended = []
    for visible, query in enumerate(queries, start=len(keys) - len(queries) + 1):
        scores = in_head @ jnp.concatenate([query * key for key in keys[:visible]]).T / (width // heads) ** 0.5
        weights = jax.nn.softmax(scores.reshape(heads, visible, rows), axis=1)
        by_unit = (transposed(weights.reshape(heads, -1)) @ in_head).reshape(visible, rows, width)
        attended.append(sum(weight * value for weight, value in zip(by_unit, values, strict=False)))
    return jnp.array(attended)


def _finish(layer: dict[str, Any], stream: jax.Array, attended: jax.Array) -> jax.Array:
    """What a layer does to each position on its own."""
    flat, attended = (part.reshape(-1, stream.shape[2]) for part in (stream, attended))
    flat = _normalize(flat + product(attended, layer["mix"]), *layer["norm_1"])
    hidden = jax.nn.relu(product(flat, layer["expand"]))
    return _normalize(flat + product(hidden, layer["contract"]), *layer["norm_2"]).reshape(stream.shape)


def _linear(stream: jax.Array, matrix: jax.Array) -> jax.Array:
    return product(stream.reshape(-1, len(matrix)), matrix).reshape(stream.shape)


def _normalize(stream: jax.Array, gain: jax.Array, bias: jax.Array) -> jax.Array:
    centred = stream - stream.mean(axis=-1, keepdims=True)
    return centred * jax.lax.rsqrt((centred**2).mean(axis=-1, keepdims=True) + EPSILON) * gain + bias
