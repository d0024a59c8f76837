# Synthetic: no number here describes a real plant.
name: Operator fatigue
slices: 8
slice_minutes: 15
nodes:
  shift:
    states: [night, day]
    table: [0.33, 0.67]
    source: A synthetic roster
  fatigue:
    dynamic: true
    states: [fatigued, normal]
    parents: [shift]
    table: [[0.2, 0.8], [0.05, 0.95]]
    source: Synthetic estimate
    transition:
      previous: [fatigue]
      table: [[0.95, 0.05], [0.1, 0.9], [0.9, 0.1], [0.03, 0.97]]
      source: Synthetic estimate
