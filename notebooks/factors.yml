# The settings that the two studies leave open, with their plausible values, and the claims that
# each may bear on. A claim "does not hold" only if it fails under every combination, so change this
# file before a run, never after one. A combination that no run has counts as too little evidence.

factors:
  # Nader and Azar (2020)
  l2:
    title: the strength of the weight penalty
    why: >-
      The paper uses an L2 penalty in both dense networks, and gives no strength. Keras's default
      is 0.01, and the two values below it are the usual ones.
    values: {0.0001: L2 0.0001, 0.001: L2 0.001, 0.01: L2 0.01}
  class_weights:
    title: the weighting of the classes
    why: >-
      The paper mentions none. Yet its ReLU on German Credit has a higher precision than recall,
      which an unweighted network rarely has there.
    values: {none: unweighted, balanced: balanced}
  retraining:
    title: whether an unchanged child is trained again
    why: >-
      DEAP's usual loop trains every child of a crossover or mutation afresh. A search that keeps
      one score for each function saves most of that work, and lets a lucky score spread.
    values: {kept: scores kept, redrawn: scores redrawn}

  # Dalmia (2018)

claims:
  A1: [l2, class_weights, retraining]
  A2: [l2, class_weights]
  A3: []
  A4: [l2, class_weights, retraining]
  A5: [l2, class_weights, retraining]
  A6: [l2, class_weights, retraining]
  A7: [l2, class_weights]
