"""A neural network as a problem: its weights are the state and its loss is the fitness."""
