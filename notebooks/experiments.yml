# The book's experiments. A run takes its notebook's defaults, then the experiment's `parameters`,
# then those of the chosen profile. A profile changes sizes only:
#   smoke      seconds, for tests
#   quick      minutes; the default
#   published  what data/published/ was made with
#   paper      the study's full scale

# `model` checks a notebook's parameters, and a change to its `code` makes its runs out of date.
notebooks:
  activation_search:
    model: helpers.activations.parameters:ActivationSearch
    code: [helpers.activations, helpers.datasets]
    verify: helpers.activations.verify:verify
  nn_weights:
    model: helpers.optimization.parameters:NnWeights
    code: [helpers.optimization, helpers.datasets]
    verify: helpers.optimization.studies.verify:verify
  discrete_optimization:
    model: helpers.optimization.parameters:DiscreteOptimization
    code: [helpers.optimization, helpers.datasets]
    verify: helpers.optimization.studies.verify:verify

# An experiment with a `download` runs only when it is named, or under `make all`.
experiments:
  activation_german_credit:
    title: Evolving activation functions on German Credit
    notebook: activation_search
    parameters: {dataset: german_credit, protocol: both}
    profiles:
      smoke: {}
      quick: {}
      published: {}
      paper: {}

  activation_nsl_kdd:
    title: Evolving activation functions on NSL-KDD
    notebook: activation_search
    download: nsl_kdd
    parameters: {dataset: nsl_kdd, protocol: both}
    profiles:
      smoke: {}
      quick: {}
      published: {}
      paper: {}

  activation_cifar10:
    title: Evolving activation functions on CIFAR-10
    notebook: activation_search
    download: cifar10
    parameters: {dataset: cifar10, protocol: both}
    profiles:
      smoke: {}
      quick: {}
      published: {}
      paper: {}

  nn_weights:
    title: Training a network's weights on Spambase
    notebook: nn_weights
    parameters: {protocol: both}
    profiles:
      smoke: {}
      quick: {}
      published: {}
      paper: {}

  flipflop:
    title: Four optimizers on FlipFlop
    notebook: discrete_optimization
    parameters: {problem: flipflop, protocol: both}
    profiles:
      smoke: {}
      quick: {}
      published: {}
      paper: {}

  four_peaks:
    title: Four optimizers on FourPeaks
    notebook: discrete_optimization
    parameters: {problem: four_peaks, protocol: both}
    profiles:
      smoke: {}
      quick: {}
      published: {}
      paper: {}

  tsp:
    title: Four optimizers on the travelling salesman problem
    notebook: discrete_optimization
    parameters: {problem: tsp, protocol: both}
    profiles:
      smoke: {}
      quick: {}
      published: {}
      paper: {}
