# Synthetic: no probability here describes a real plant.
events:
  ROD-XHE-WITHDRAW:
    description: The operator withdraws the rods too fast during the start-up
    type: causing
    synthetic: yes
    node: fatigue
    slice: 1
    fails: {fatigued: 0.01, normal: 0.001}
    error_factor: 3
    fails_source: Synthetic estimate
  HPI-XHE-THROTTLE:
    description: The operator fails to throttle safety injection in the accident
    type: after
    synthetic: yes
    node: fatigue
    slice: 7
    fails: {fatigued: 0.03, normal: 0.003}
    error_factor: 3
    fails_source: Synthetic estimate
