# Synthetic: no number here describes a real plant.
name: The operator
slices: 10
slice_minutes: 1
nodes:
  course:
    label: Where the operator's handling of the upset leads
    dynamic: true
    states: [failure, success]
    table: [0.2, 0.8]
    source: Synthetic estimate
    transition:
      previous: [course]
      table: [[1, 0], [0, 1]]
      source: A run has one outcome
