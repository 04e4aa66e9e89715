notebooks:
  toy: {model: "toy_study:Toy", code: [toy_study], subject: [table]}
experiments:
  squares:
    title: Sums of squares
    notebook: toy
    parameters: {workers: 1}
    profiles:
      smoke: {jobs: 2}
      quick: {jobs: 4}
      published: {jobs: 5}
