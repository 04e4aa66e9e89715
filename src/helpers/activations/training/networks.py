"""The study's networks in Keras: dense ones for tables, and LeNet-5 for images."""

from collections.abc import Callable
from typing import Any

import keras

from helpers.activations.training.convolutions import ConvolutionBlock, Convolutions
from helpers.activations.training.fast_layers import FastDense, HashedDropout
from helpers.activations.training.trials import Network

SMALLEST_IMAGE = 16


def build_model(
    network: Network, input_shape: tuple[int, ...], outputs: int, activation: Callable[[], Any]
) -> Any:
    """A model that ends in `outputs` logits. The trainer draws its kernels."""
    layers = [keras.Input(input_shape)]
    if len(input_shape) == 3 and network.layers:
        if min(input_shape[:2]) < SMALLEST_IMAGE:
            raise ValueError(f"LeNet-5 needs images of at least {SMALLEST_IMAGE} pixels a side.")
        first = ConvolutionBlock(6, 4, activation(), network.pooling)
        layers.append(Convolutions(first, ConvolutionBlock(16, 2, activation(), network.pooling)))
    elif len(input_shape) > 1:
        layers.append(keras.layers.Flatten())
    penalty = keras.regularizers.L2(network.l2) if network.l2 else None
    for width in network.layers:
        layers += [
            FastDense(width, kernel_initializer="zeros", kernel_regularizer=penalty),
            activation(),
            HashedDropout(network.dropout),
        ]
    return keras.Sequential([*layers, keras.layers.Dense(outputs, kernel_initializer="zeros")])


def row_losses(task: str, target: Any, outputs: Any) -> Any:
    if task == "multiclass":
        return keras.losses.sparse_categorical_crossentropy(target, outputs, from_logits=True)
    if task == "binary":
        return keras.losses.binary_crossentropy(target[:, None], outputs, from_logits=True)
    return keras.losses.mean_squared_error(target[:, None], outputs)
