# Synthetic: no probability here describes a real site.
events:
  LIFT-XHE-RIGGING:
    description: One of the contractor's workers skips the check of the rigging before a lift
    type: causing
    synthetic: yes
    node: risk
    fails: {IV: 0.05, III: 0.015, II: 0.005, I: 0.001}
    error_factor: 3
    fails_source: Synthetic estimate
