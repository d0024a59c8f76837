# Synthetic: no number here describes a real plant.
name: Physical fatigue
slices: 5
slice_minutes: 60
nodes:
  heat:
    states: [hot, mild]
    table: [0.25, 0.75]
    source: Synthetic weather records
  fatigue:
    dynamic: true
    states: [tired, rested]
    parents: [heat]
    table: [[0.1, 0.9], [0.04, 0.96]]
    source: Synthetic estimate
    transition:
      previous: [fatigue]
      table: [[0.95, 0.05], [0.25, 0.75], [0.9, 0.1], [0.12, 0.88]]
      source: Synthetic estimate
