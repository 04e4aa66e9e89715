# The settings that the two studies leave open, with their plausible values, and the claims that
# each may bear on. A claim "does not hold" only if it fails under every combination, so change this
# file before a run, never after one. A combination that no run has counts as too little evidence.
# A value that `needs` others is combined only with them.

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
  pooling:
    title: the kind of pooling
    why: >-
      The paper names LeNet-5, whose first form averages its inputs. Most later versions take the
      largest.
    values: {max: max pooling, average: average pooling}
  retraining:
    title: whether an unchanged child is trained again
    why: >-
      DEAP's usual loop trains every child of a crossover or mutation afresh. A search that keeps
      one score for each function saves most of that work, and lets a lucky score spread.
    values: {kept: kept, redrawn: redrawn}
  metric:
    title: whether the fitness weighs the classes
    why: >-
      On German Credit's own shares, always answering "good" has a higher F1 than any of the paper's
      winners, and with class weights our searches often end there. If it balanced the classes by resampling, its
      development rows were balanced too, and a constant scored at most two thirds.
    values: {f1: plain F1, balanced_f1: balanced F1}
    needs: {balanced_f1: {class_weights: balanced}}

  # Dalmia (2018)
  scaling:
    title: the scaling of the inputs
    why: >-
      The report mentions none, and ABAGAIL applies none. Yet backpropagation, at the report's
      rate, needs it. Each value applies to every method alike.
    values: {none: unscaled, minmax: scaled from 0 to 1, standard: standardized}
  annealing_grid:
    title: the range of annealing's grid
    why: >-
      The report names only its best temperature and cooling factor. It calls both low, so they may
      have been the lowest that it tried.
    values: {around: a grid around it, upward: a grid upward from it}
  grid_iterations:
    title: the length of the runs in the genetic algorithm's grid
    why: >-
      The report's text gives none. It quotes the genetic algorithm at 1,000 iterations, at which the
      whole grid would have taken it some seven hours, so it may have used far fewer.
    values: {100: 100 iterations, 1000: "1,000 iterations"}
  timed_loop:
    title: what the stopwatch includes
    why: >-
      The report largely derived its tests from ABAGAIL's AbaloneTest, whose timed loop also
      computes the error on all training rows after each iteration. It may have kept that or not.
    values: {search: the search alone, logged: with the error after each iteration}
  common_length:
    title: the number of iterations
    why: >-
      The report's text gives none for FourPeaks, and our copy lacks the figure that would. Its other
      runs have from 500 to 25,000. It counts all four algorithms' iterations on one scale, and grants that MIMIC's rivals catch up if given more.
    values: &equal_lengths
      500: 500 iterations
      1000: 1,000 iterations
      2500: 2,500 iterations
      5000: 5,000 iterations
      10000: 10,000 iterations
      25000: 25,000 iterations
  length:
    title: the number of iterations
    why: >-
      The report's text gives none for FlipFlop, and our copy lacks the figure that would. Its other
      runs have from 500 to 25,000. ABAGAIL's own example gives 200,000 to hill climbing and annealing, and 1,000 to the other two.
    values: {<<: *equal_lengths, examples: the lengths of ABAGAIL's example}
  coolings:
    title: the cooling factors that were compared
    why: >-
      The report lists none for FlipFlop. ABAGAIL's example has 0.95, which may have been the
      slowest that was tried, the fastest, or one in between.
    values: {0.1 0.95: 0.1 against 0.95, 0.5 0.99: 0.5 against 0.99, 0.95 0.999: 0.95 against 0.999}
  java:
    title: whether Java had just started
    why: >-
      Java compiles a program while it runs, which slows a short first run far more than a long one.
      The report does not say whether each timed run had a process of its own.
    values: {cold: Java just started, warm: Java warmed up}
  cities:
    title: the cities
    why: >-
      The report took one complex map from the internet, and gives neither its source nor its size.
      ABAGAIL's example scatters 50 cities evenly, and real ones often lie in clusters.
    values:
      25 scattered: 25 scattered cities
      50 scattered: 50 scattered cities
      50 clustered: 50 clustered cities
      100 scattered: 100 scattered cities
      200 scattered: 200 scattered cities
  spacing:
    title: where the report's curve has its points
    why: >-
      The report varied the iterations from 500 to 25,000, in steps that only its figure would show.
      Steps that grow give more weight to short runs.
    values: {even: even steps, growing: growing steps}

claims:
  A1: [l2, class_weights, retraining, metric]
  A2: [l2, class_weights, retraining]
  A3: [pooling, retraining]
  A4: [l2, class_weights, pooling, retraining, metric]
  A5: [l2, class_weights, pooling, retraining, metric]
  A6: [l2, class_weights, retraining, metric]
  A7: [l2, class_weights, pooling]
  B1: [scaling]
  B2: [scaling]
  B3: [scaling, annealing_grid]
  B4: [scaling, grid_iterations, timed_loop]
  B5: [scaling]
  B6: [length, coolings, java]
  B7: [cities, spacing]
  B8: [common_length]
  B9: [common_length]
