# `micromamba create -f environment.yml`, or the same with conda or mamba. Once the environment is
# active, make uses it.
name: evobook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - beautifulsoup4>=4.13
  - click
  - cloudpickle
  - cma>=4
  - dask
  - deap>=1.4
  - distributed
  - filelock
  - jinja2
  - jupyter
  - jupyter-book>=1.0.4,<2
  - keras>=3.12
  - lark
  - lazy-loader
  - liac-arff
  - loky
  - matplotlib
  - numba>=0.68,<0.69
  - numpy>=2
  - pandas>=2.2
  - papermill>=2.6
  - platformdirs
  - psutil
  - pyarrow
  - pydantic>=2.7
  - pypdf
  - pyyaml
  - requests
  - scikit-learn>=1.6
  - scipy>=1.15
  - seaborn
  - sympy
  - tenacity
  - threadpoolctl
  - tqdm
  - urllib3>=2
  - pip
  - pip:
      - clevercsv
      # conda-forge's build of jaxlib 0.10.2 computes wrong arctangents.
      - jax>=0.10
      - mlrose-hiive==2.2.4
      - mnist1d
      - python-calamine>=0.12
      - sphinx-exercise
      - sphinx-mathjax-offline
      - sphinx-proof
      - --editable .[dev]
