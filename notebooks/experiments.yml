# The book's experiments. A run takes its notebook's defaults, then the experiment's `parameters`,
# then those of the chosen profile. A profile changes sizes only:
#   smoke      seconds, for tests
#   quick      minutes; the default
#   published  what data/published/ was made with
#   paper      the study's full scale

# `model` checks a notebook's parameters, and a change to its `code` makes its runs out of date.
# Its `subject` names the problem or data: a run is compared only with runs of the same.

notebooks:
  activation_search:
    subject: [dataset]
    model: helpers.activations.parameters:ActivationSearch
    code: [helpers.activations, helpers.datasets, helpers.plots, helpers.statistics]
    verify: helpers.activations.verify:verify
  activation_settings:
    subject: [dataset]
    model: helpers.activations.open_settings:ActivationSettings
    code: [helpers.activations, helpers.datasets, helpers.plots, helpers.statistics]
    verify: helpers.activations.verify:verify_settings
  paper_search:
    subject: [dataset]
    model: helpers.activations.open_settings:PaperSearch
    code: [helpers.activations, helpers.datasets, helpers.plots, helpers.statistics]
    verify: helpers.activations.verify:verify
  where_search_pays:
    subject: [tasks]
    model: helpers.activations.fair.tasks:WhereSearchPays
    code: [helpers.activations, helpers.datasets, helpers.plots, helpers.statistics]
    verify: helpers.activations.verify:verify_tasks
  search_ablation:
    subject: [tasks]
    model: helpers.activations.fair.tasks:SearchAblation
    code: [helpers.activations, helpers.datasets, helpers.plots, helpers.statistics]
    verify: helpers.activations.verify:verify_ablation
  nn_weights:
    model: helpers.optimization.parameters:NnWeights
    subject: [dataset]
    code: [helpers.optimization, helpers.datasets, helpers.plots, helpers.statistics, helpers.text]
    verify: helpers.optimization.sweeps.verify_training:verify
  discrete_optimization:
    model: helpers.optimization.parameters:DiscreteOptimization
    subject: [problem]
    code: [helpers.optimization, helpers.datasets, helpers.plots, helpers.statistics, helpers.text]
    verify: helpers.optimization.sweeps.verify:verify
  tsp_cities:
    model: helpers.optimization.parameters:TspCities
    subject: []
    code: [helpers.optimization, helpers.datasets, helpers.plots, helpers.statistics, helpers.text]
    verify: helpers.optimization.sweeps.verify:verify

# An experiment with a `download`, or `on_request`, runs only when it is named or under `make all`.
# The longest quick runs have `starts_first`, so that no core is left waiting for them.
experiments:
  activation_german_credit:
    title: Evolving activation functions on German Credit
    notebook: activation_search
    parameters: {dataset: german_credit, protocol: original}
    profiles:
      smoke: &activation_smoke
        searches: 1
        population: 8
        generations: 2
        epochs: 2
        finalists: 1
        final_runs: 2
        initializers: [glorot_uniform, orthogonal]
        drift_runs: 2
        fidelity_trees: 2
      quick: {searches: 3, population: 40, generations: 8, finalists: 2, final_runs: 5}
      published: &german_credit_in_full
        searches: 5
        population: 500
        generations: 200
        final_runs: 50
        control_generations: 50
        drift_runs: 20
        fidelity_trees: 48
        calibration_l2: [0.0001, 0.001, 0.01, 0.1]
        transfer_to: [nsl_kdd, cifar10]
        transfer_runs: 2
        transfer_epochs: 5
      paper:
        {<<: *german_credit_in_full, control_generations: null, transfer_runs: 10,
         transfer_epochs: 50}

  activation_nsl_kdd:
    title: Evolving activation functions on NSL-KDD
    notebook: activation_search
    download: nsl_kdd
    parameters: {dataset: nsl_kdd, protocol: original}
    profiles:
      smoke: &large_smoke {<<: *activation_smoke, search_rows: 300, final_rows: 300}
      quick: &large_quick
        searches: 1
        population: 60
        generations: 6
        epochs: 5
        search_rows: 4000
        finalists: 2
        final_runs: 3
        final_epochs: 5
        final_rows: 10000
      published:
        <<: &large_published {searches: 3, final_runs: 3, drift_runs: 20, transfer_runs: 5}
        # This run needs a GPU, and was made outside the reference cell.
        l2: 0.0001
        class_weights: balanced
        population: 500
        generations: 30
        search_rows: 8000
        final_epochs: 60
        fidelity_trees: 24
        transfer_to: [german_credit, cifar10]
      paper: &large_paper
        searches: 3
        population: 500
        generations: 30
        final_runs: 50
        drift_runs: 20
        fidelity_trees: 48
        transfer_to: [german_credit, cifar10]

  activation_cifar10:
    title: Evolving activation functions on CIFAR-10
    notebook: activation_search
    download: cifar10
    parameters: {dataset: cifar10, protocol: original}
    profiles:
      smoke: *large_smoke
      quick: {<<: *large_quick, search_rows: 2000, final_rows: 5000}
      published:
        <<: *large_published
        population: 200
        generations: 15
        epochs: 20
        search_rows: 10000
        final_epochs: 20
        fidelity_trees: 12
        transfer_to: [german_credit, nsl_kdd]
      paper: {<<: *large_paper, transfer_to: [german_credit, nsl_kdd]}

  # The values of the open settings are those of factors.yml.
  settings_german_credit:
    title: German Credit under each setting that the paper leaves open
    notebook: activation_settings
    on_request: true
    parameters:
      dataset: german_credit
      l2: &strengths [0.0001, 0.001, 0.01]
      class_weights: [none, balanced]
      retraining: [kept, redrawn]
      metric: [f1, balanced_f1]
    profiles:
      smoke: &settings_smoke
        {repeats: 2, final_runs: 1, final_epochs: 2, epochs: 2, searches: 1, population: 8,
         generations: 2, fidelity_trees: 2, scales: [2], learning_rates: [0.001], tuning_runs: 1,
         tuning_epochs: 2}
      quick: {searches: 2}
      published: &german_credit_settings
        {repeats: 12, final_runs: 50, searches: 5, population: 100, generations: 30,
         fidelity_trees: 24, scales: [0.5, 1, 2, 4, 8, 16], tuning_runs: 4,
         learning_rates: [0.0001, 0.0003, 0.001, 0.003, 0.01]}
      paper: {<<: *german_credit_settings, population: 500, generations: 200}

  settings_nsl_kdd:
    title: NSL-KDD under each setting that the paper leaves open
    notebook: activation_settings
    download: nsl_kdd
    parameters:
      {dataset: nsl_kdd, l2: *strengths, class_weights: [none, balanced], retraining: [kept, redrawn]}
    profiles:
      smoke: &large_settings_smoke
        {<<: *settings_smoke, searches: 0, rank_trees: 4, search_rows: 300, final_rows: 300}
      quick: &large_settings_quick
        {final_runs: 1, final_epochs: 5, final_rows: 5000, search_rows: 1000, tuning_runs: 1,
         tuning_epochs: 5, rank_trees: 6}
      published: &large_settings
        {repeats: 10, final_runs: 1, sweep_repeats: 5, sweep_epochs: 20, control_repeats: 5,
         search_rows: 8000, tuning_runs: 1, rank_trees: 24}
      paper: &large_settings_in_full
        {repeats: 50, final_runs: 1, tuning_runs: 1, rank_trees: 48, searches: 5, population: 500,
         generations: 30, fidelity_trees: 24}

  settings_cifar10:
    title: CIFAR-10 under each setting that the paper leaves open
    notebook: activation_settings
    download: cifar10
    parameters: {dataset: cifar10, pooling: [max, average], retraining: [kept, redrawn]}
    profiles:
      smoke: *large_settings_smoke
      quick: *large_settings_quick
      published:
        {<<: *large_settings, patience: 15, sweep_epochs: null, search_rows: 5000,
         tuning_epochs: 15, rank_trees: 20}
      paper: *large_settings_in_full

  replica_nsl_kdd:
    title: The paper's search on all of NSL-KDD
    notebook: paper_search
    download: nsl_kdd
    parameters: {dataset: nsl_kdd}
    profiles: &replica_profiles
      smoke:
        {searches: 2, population: 8, generations: 2, epochs: 2, search_rows: 300, fidelity_trees: 2,
         final_runs: 2, final_rows: 300}
      quick: {generations: 6, epochs: 5, search_rows: 2000, final_runs: 2, final_rows: 5000}
      published: {population: 500, generations: 30}
      paper: {population: 500, generations: 30, searches: 10, final_runs: 50}

  replica_cifar10:
    title: The paper's search on all of CIFAR-10
    notebook: paper_search
    download: cifar10
    parameters: {dataset: cifar10}
    profiles: *replica_profiles

  where_search_pays:
    title: Where a search for an activation pays
    notebook: where_search_pays
    profiles:
      smoke:
        {tasks: [airfoil], searches: 1, population: 4, generations: 2, steps: 20, search_rows: 200,
         rerank_runs: 1, final_runs: 2, final_rows: 200}
      quick:
        {tasks: [german_credit, photograph], searches: 1, population: 24, generations: 4, steps: 1000,
         search_rows: 3000, final_rows: 3000, rerank_runs: 2}
      published: &every_task
        tasks:
          [photograph, mnist1d, airfoil, california, eeg, electricity, magic, robot, wine_red,
           wine_white, german_credit]
        searches: 5
        population: 48
        generations: 20
      paper: {<<: *every_task, final_runs: 10}

  where_search_pays_nsl_kdd:
    title: Whether a search pays on NSL-KDD
    notebook: where_search_pays
    download: nsl_kdd
    parameters: {tasks: [nsl_kdd]}
    profiles: &large_task_profiles
      smoke:
        {searches: 1, population: 4, generations: 2, steps: 20, search_rows: 200, rerank_runs: 1,
         final_runs: 2, final_rows: 200}
      quick:
        {searches: 1, population: 8, generations: 3, steps: 500, search_rows: 2000, rerank_runs: 1,
         final_runs: 2, final_rows: 5000}
      published:
        {searches: 1, population: 16, generations: 6, steps: 2000, search_rows: 20000, rerank_runs: 2}
      paper: {searches: 3, population: 48, generations: 20, steps: 40000, final_runs: 10}

  where_search_pays_cifar10:
    title: Whether a search pays on CIFAR-10
    notebook: where_search_pays
    download: cifar10
    parameters: {tasks: [cifar10]}
    profiles: *large_task_profiles

  # With another seed than the above, on tasks that served to design the search.
  search_ablation:
    title: The fair search without each of its parts
    notebook: search_ablation
    on_request: true
    parameters: {seed: 1}
    profiles:
      smoke:
        {tasks: [airfoil], searches: 2, population: 4, generations: 2, steps: 20, search_rows: 200,
         rerank_runs: 1}
      quick: {tasks: [airfoil], steps: 1000, rerank_runs: 2}
      published: &ablation_in_full
        {tasks: [photograph, mnist1d, robot, airfoil], searches: 3, population: 48, generations: 20}
      paper: {<<: *ablation_in_full, searches: 10}

  # The fair comparison. Its original runs are on the split on which ABAGAIL was measured.
  nn_weights:
    title: Training a network's weights on Spambase
    notebook: nn_weights
    starts_first: true
    parameters:
      protocol: both
      algorithms: [backpropagation, hill_climbing, annealing, genetic, cmaes, random_search]
    profiles:
      smoke:
        {seeds: 2, budget: 200, tuning_levels: 1, tuning_extensions: 0, tuning_seeds: 1,
         sweep_seeds: 2, row_shares: [0.1], epochs: 2, iterations: 200, genetic_iterations: 2,
         original_epochs: 1, ablation_epochs: 1, annealing_grid_iterations: 100,
         temperatures: [1e9], coolings: [0.92, 0.99], genetic_grid_iterations: 1,
         population_ratios: [0.1], mate_ratios: [0.04]}
      quick:
        {seeds: 5, epochs: 30, row_shares: [0.1], tuning_levels: 3, tuning_seeds: 2,
         original_epochs: 100, ablation_epochs: 20, genetic_seeds: 5, genetic_iterations: 100,
         grid_seeds: 0}
      published: &network_in_full
        {seeds: 30, budget: 50000, epochs: 300, tuning_levels: 3, tuning_extensions: 12,
         tuning_seeds: 5, sweep_seeds: 20, row_shares: [0.03, 0.1, 0.3], original_epochs: 100,
         ablation_epochs: 100, genetic_seeds: 30, genetic_iterations: 100, grid_seeds: 0}
      paper:
        {<<: *network_in_full, original_epochs: 500, ablation_epochs: 500, genetic_iterations: 10000}

  # The runs behind claims B1 to B5, under each scaling. nn_report_* has all but the GA's grid and
  # its long runs, which cost the most and are in nn_genetic_*.
  nn_report_none:
    title: The report's four trainers on unscaled inputs
    notebook: nn_weights
    on_request: true
    parameters:
      {protocol: original, split_by_seed: true, original_scaling: none,
       original_backprop_scaling: none, population_ratios: []}
    profiles: &report_profiles
      smoke:
        {seeds: 2, iterations: 200, genetic_iterations: 2, original_epochs: 1,
         annealing_grid_iterations: 100, temperatures: [1e9], coolings: [0.92, 0.99]}
      quick: {seeds: 5, original_epochs: 500, genetic_seeds: 5, genetic_iterations: 1000}
      published: &report_in_full
        {seeds: 30, original_epochs: 500, genetic_seeds: 20, genetic_iterations: 1000,
         temperatures: [1e1, 1e5, 1e9, 1e11, 1e13], coolings: [0.5, 0.8, 0.92, 0.95, 0.99]}
      paper: *report_in_full

  nn_report_minmax:
    title: The report's four trainers on inputs from 0 to 1
    notebook: nn_weights
    on_request: true
    parameters:
      {protocol: original, split_by_seed: true, original_scaling: minmax,
       original_backprop_scaling: minmax, population_ratios: []}
    profiles: *report_profiles

  nn_report_standard:
    title: The report's four trainers on standardized inputs
    notebook: nn_weights
    on_request: true
    parameters:
      {protocol: original, split_by_seed: true, original_scaling: standard,
       original_backprop_scaling: standard, population_ratios: []}
    profiles: *report_profiles

  nn_genetic_none:
    title: The report's genetic algorithm on unscaled inputs
    notebook: nn_weights
    on_request: true
    parameters:
      {protocol: original, split_by_seed: true, original_scaling: none,
       original_algorithms: [genetic]}
    profiles: &genetic_profiles
      smoke:
        {genetic_iterations: 2, genetic_grid_iterations: 1, population_ratios: [0.1],
         mate_ratios: [0.04], finalist_seeds: 1}
      quick: {genetic_seeds: 3, genetic_iterations: 2000, genetic_grid_iterations: 100}
      published:
        {genetic_seeds: 6, genetic_iterations: 10000, grid_seeds: 4, genetic_grid_iterations: 1000,
         finalist_seeds: 16}
      paper:
        {genetic_seeds: 20, genetic_iterations: 10000, grid_seeds: 20, genetic_grid_iterations: 1000,
         finalist_seeds: 30}

  nn_genetic_minmax:
    title: The report's genetic algorithm on inputs from 0 to 1
    notebook: nn_weights
    on_request: true
    parameters:
      {protocol: original, split_by_seed: true, original_scaling: minmax,
       original_algorithms: [genetic]}
    profiles: *genetic_profiles

  nn_genetic_standard:
    title: The report's genetic algorithm on standardized inputs
    notebook: nn_weights
    on_request: true
    parameters:
      {protocol: original, split_by_seed: true, original_scaling: standard,
       original_algorithms: [genetic]}
    profiles: *genetic_profiles

  flipflop:
    title: Four optimizers on FlipFlop
    notebook: discrete_optimization
    parameters: {problem: flipflop, protocol: both}
    profiles:
      smoke: &discrete_smoke
        {seeds: 2, budget: 1000, iterations: 20, tuning_levels: 1, tuning_extensions: 0,
         tuning_seeds: 1, sweep_seeds: 1, size_factors: [0.25], threshold_shares: [0.1],
         coolings: [0.5, 0.99], engine_seeds: 2, engine_evaluations: 100, example_iterations: [200, 2]}
      quick: &discrete_quick
        {budget: 200000, iterations: 5000, tuning_extensions: 2, engine_seeds: 6,
         engine_evaluations: 400}
      published: &flipflop_in_full
        example_seeds: 500
        <<: &discrete_in_full
         {seeds: 50, budget: 1000000, iterations: 25000, tuning_levels: 4, tuning_extensions: 12,
          tuning_seeds: 10, sweep_seeds: 20, size_factors: [0.25, 0.5, 2],
          threshold_shares: [0.02, 0.05, 0.1, 0.15, 0.3], engine_seeds: 50, engine_evaluations: 2000}
      paper: *flipflop_in_full

  four_peaks:
    title: Four optimizers on FourPeaks
    notebook: discrete_optimization
    parameters: {problem: four_peaks, protocol: both}
    profiles:
      {smoke: *discrete_smoke, quick: *discrete_quick, published: *discrete_in_full,
       paper: *discrete_in_full}

  tsp:
    title: Four optimizers on the travelling salesman problem
    notebook: discrete_optimization
    starts_first: true
    parameters: {problem: tsp, protocol: both}
    profiles:
      smoke: {<<: *discrete_smoke, instances: 2}
      quick: {<<: *discrete_quick, seeds: 6, iterations: 25000, instances: 10}
      published: &tsp_in_full {<<: *discrete_in_full, instances: 30, engine_seeds: 30}
      paper: *tsp_in_full

  tsp_cities:
    title: The report's optimizers on many maps
    notebook: tsp_cities
    on_request: true
    parameters: {}
    profiles:
      smoke: {scattered: [10], clustered: [10], instances: 2, iterations: 20}
      quick: {scattered: [25], clustered: [50], instances: 5, iterations: 25000}
      published: &maps_in_full
        {scattered: [25, 50, 100, 200], clustered: [50], instances: 15, iterations: 25000}
      paper: *maps_in_full
