format: jb-book
root: index
parts:
  - caption: Randomized optimization
    numbered: 1
    chapters:
      - file: study_b/methods
  # `evobook build` adds the pages under runs/, docs/ and notebooks/, and the run times.
  - caption: Your runs
    chapters:
      - file: runs/index
  - caption: Manual
    chapters:
      - glob: docs/*
  - caption: Appendices
    chapters:
      - file: appendix/deviations
      - file: appendix/run-times
      - file: notebooks/index
      - file: appendix/bibliography
