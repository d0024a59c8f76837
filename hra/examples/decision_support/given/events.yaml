# Synthetic: no probability here describes a real plant.
events:
  RCT-XHE-TRIP:
    description: The operator fails to trip the reactor by hand at the end of the upset
    type: after
    synthetic: yes
    network: The operator
    node: course
    slice: 9
    fails: {failure: 0.2, success: 0.005}
    error_factor: 3
    fails_source: Synthetic estimate
