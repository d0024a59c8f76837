name: SPAR-H's factors
description: >-
  The eight factors of SPAR-H bear on one error, and time and complexity also on stress. The numbers
  are illustrations: they are not SPAR-H's multipliers, and give no SPAR-H result.
nodes:
  available_time:
    label: Available time
    states: [poor, nominal, good]
    table: [0.1, 0.6, 0.3]
    illustrative: true
  complexity:
    label: Complexity
    states: [poor, nominal, good]
    table: [0.2, 0.6, 0.2]
    illustrative: true
  experience:
    label: Experience and training
    states: [poor, nominal, good]
    table: [0.05, 0.55, 0.4]
    illustrative: true
  procedures:
    label: Procedures
    states: [poor, nominal, good]
    table: [0.1, 0.6, 0.3]
    illustrative: true
  ergonomics:
    label: Ergonomics
    states: [poor, nominal, good]
    table: [0.1, 0.7, 0.2]
    illustrative: true
  fitness:
    label: Fitness for duty
    states: [poor, nominal, good]
    table: [0.02, 0.88, 0.1]
    illustrative: true
  work_processes:
    label: Work processes
    states: [poor, nominal, good]
    table: [0.1, 0.7, 0.2]
    illustrative: true
  stress:
    label: Stress
    states: [poor, nominal, good]
    parents: [available_time, complexity]
    r_index: {weights: {available_time: 0.6, complexity: 0.4}, r: 2}
    illustrative: true
  action:
    label: The action
    states: [fails, succeeds]
    parents: [available_time, stress, complexity, experience, procedures, ergonomics, fitness,
      work_processes]
    anchored:
      weights: {available_time: 3, stress: 2, complexity: 2, experience: 1, procedures: 4,
        ergonomics: 4, fitness: 2, work_processes: 2}
      best: 0.00001
      nominal: 0.001
      worst: 0.9
    illustrative: true
