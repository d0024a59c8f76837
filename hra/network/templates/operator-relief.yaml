name: When to relieve a tiring operator
description: >-
  Each slice is two hours of a long shift. A supervisor sees signs of fatigue, and may bring in a
  relief, who takes over from the next slice. The numbers are illustrations.
slices: 5
slice_minutes: 120
nodes:
  workload:
    label: Workload
    states: [heavy, usual]
    table: [0.3, 0.7]
    illustrative: true
  fatigue:
    label: Fatigue
    dynamic: true
    states: [exhausted, tired, rested]
    parents: [workload]
    table: [[0.02, 0.13, 0.85], [0.01, 0.09, 0.9]]
    illustrative: true
    transition:
      previous: [fatigue, relieve]
      table:
        - [0.01, 0.09, 0.9]
        - [0.95, 0.04, 0.01]
        - [0.01, 0.09, 0.9]
        - [0.35, 0.62, 0.03]
        - [0.01, 0.09, 0.9]
        - [0.03, 0.37, 0.6]
        - [0.01, 0.09, 0.9]
        - [0.9, 0.08, 0.02]
        - [0.01, 0.09, 0.9]
        - [0.2, 0.74, 0.06]
        - [0.01, 0.09, 0.9]
        - [0.01, 0.19, 0.8]
      illustrative: true
  signs:
    label: Signs of fatigue
    dynamic: true
    states: [seen, none]
    parents: [fatigue]
    table: [[0.85, 0.15], [0.45, 0.55], [0.05, 0.95]]
    illustrative: true
  relieve:
    label: Relieve the operator
    kind: decision
    dynamic: true
    states: [yes, no]
    parents: [signs]
  task:
    label: The operator's tasks
    dynamic: true
    states: [error, correct]
    parents: [workload, fatigue]
    anchored: {weights: {workload: 0.25, fatigue: 0.75}, best: 0.002, worst: 0.15}
    illustrative: true
  relief_cost:
    kind: utility
    dynamic: true
    parents: [relieve]
    utilities: [-2, 0]
    illustrative: true
  error_cost:
    kind: utility
    dynamic: true
    parents: [task]
    utilities: [-100, 0]
    illustrative: true
