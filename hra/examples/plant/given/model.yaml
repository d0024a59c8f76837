# Synthetic: no number here describes a real plant.
name: Loss of situation awareness
slices: 10
slice_minutes: 5
nodes:
  training: {states: [poor, nominal, good], table: [0.1, 0.6, 0.3], source: Synthetic records}
  procedures: {states: [poor, nominal, good], table: [0.1, 0.5, 0.4], source: Synthetic records}
  fatigue: {states: [poor, nominal, good], table: [0.15, 0.55, 0.3], source: Synthetic records}
  attention:
    dynamic: true
    states: [poor, nominal, good]
    parents: [fatigue]
    r_index: {r: 1.2}
    source: Synthetic estimate
  stress:
    dynamic: true
    states: [poor, nominal, good]
    parents: [procedures, attention]
    r_index: {weights: {procedures: 0.6, attention: 0.4}, r: 1.2}
    source: Synthetic estimate
    transition:
      previous: [stress]
      r_index: {weights: {procedures: 0.3, attention: 0.2, stress@-1: 0.5}, r: 1.2}
      source: Synthetic estimate
  sa:
    label: Situation awareness
    dynamic: true
    states: [lost, kept]
    parents: [training, stress]
    anchored: {weights: {training: 0.5, stress: 0.5}, best: 0.002, worst: 0.15}
    source: Synthetic estimate
