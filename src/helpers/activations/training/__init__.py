"""Networks in Keras, trained a population at a time by JAX."""
