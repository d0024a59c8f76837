# Synthetic: no probability here describes a real plant.
events:
  FLANGE-XHE-TORQUE:
    description: A fitter leaves a flange loose in the last hour of heavy work
    type: before
    synthetic: yes
    node: fatigue
    slice: 4
    fails: {tired: 0.02, rested: 0.002}
    error_factor: 3
    fails_source: Synthetic estimate
