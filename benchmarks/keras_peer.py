"""The usual way to score an activation: build a stock Keras model, and call `fit`."""

from typing import Any

import jax
import keras
import numpy as np

from helpers.activations import Activation
from helpers.activations.study import Study
from helpers.datasets import fit_scaler

STEPS_PER_EXECUTION = 64  # at most; Keras is slower with 1, and no faster with more


class KerasPeer:
    """The network and the development split of a study's first search."""

    def __init__(self, study: Study) -> None:
        self.network, data = study.network, study.dataset
        [(split, _)] = study.development(1, range(1))
        train, development, _ = split.rows(data)
        scale = fit_scaler(data, train, split.scaling)
        self.train = scale(data.features[train]), data.target[train]
        self.development = scale(data.features[development])
        self.outputs = len(data.classes) if data.task == "multiclass" else 1

    def model(self, activation: Activation) -> Any:
        layers = [keras.Input(self.development.shape[1:])]
        if self.development.ndim == 4:
            for filters in (6, 16):
                layers += [keras.layers.Conv2D(filters, 5, activation=activation)]
                layers += [keras.layers.MaxPool2D(2)]
            layers.append(keras.layers.Flatten())
        penalty = keras.regularizers.L2(self.network.l2) if self.network.l2 else None
        for width in self.network.layers:
            layers.append(keras.layers.Dense(width, activation, kernel_regularizer=penalty))
            layers += [keras.layers.Dropout(self.network.dropout)] * bool(self.network.dropout)
        model = keras.Sequential([*layers, keras.layers.Dense(self.outputs)])
        binary, losses = self.outputs == 1, keras.losses
        loss = losses.BinaryCrossentropy if binary else losses.SparseCategoricalCrossentropy
        steps = min(STEPS_PER_EXECUTION, -(-len(self.train[1]) // self.network.batch_size))
        if self.development.ndim == 4 and jax.default_backend() == "cpu":
            steps = 1  # XLA's convolutions are several times slower inside a loop
        model.compile("adam", loss(from_logits=True), steps_per_execution=steps)
        return model

    def fit(self, model: Any, epochs: int) -> np.ndarray:
        """Train, and predict the development rows."""
        model.fit(*self.train, batch_size=self.network.batch_size, epochs=epochs, verbose=0)
        return model.predict(self.development, batch_size=512, verbose=0)
