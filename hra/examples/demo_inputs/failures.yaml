# Synthetic and model-labelled: no time, level or probability here describes a real plant.
events:
  SGI-XHE-ISOLATE:
    description: The crew fails to identify and isolate the ruptured steam generator
    type: after
    cues: Steam line radiation alarm; one generator's level rises with its feed throttled
    procedures: Reactor trip, and then the tube rupture procedure
    assumptions: The radiation monitors work. A full crew is in the control room.
    reports: SYN-001; SYN-002; SYN-009
    scenario: short of time
    node: sa
    slice: 3
    fails: lost=0.1; kept=0.001
    fails_source: Synthetic estimate
    recordings: &both >-
      {"skin conductance": {"use": true, "reason": "From a synthetic drill of this scenario"},
      "pupil size": {"use": true, "reason": "From a synthetic drill of this scenario"}}
    diagnosis_stress: "high: A reactor trip with safety injection, and a release in progress"
    diagnosis_complexity: "moderate: Feed flow can mask the rise in level"
    diagnosis_procedures: "symptom-oriented: The diagnosis follows a flowchart of symptoms"
    action_stress: "high: As for the diagnosis"
    method: network
    error_factor: 5
    window: 35
    window_source: Synthetic time to overfill
    delay: 5
    delay_source: Synthetic alarm timing
    decide: 10
    decide_source: Synthetic simulator runs
    act: 5
    act_source: Synthetic simulator runs
    required_sigma: 0.25
    time_counts: factor  # The scenario sets the network's available time.
  RCS-XHE-COOLDOWN:
    description: The crew fails to cool down and depressurise the reactor coolant system
    type: after
    cues: The ruptured generator is isolated, and its pressure holds
    procedures: The tube rupture procedure
    reports: SYN-008; SYN-013
    action_time: "just enough: The cooldown takes most of the time left before overfill"
    action_stress: "high: The leak goes on until the pressures are equal"
    action_complexity: "moderate: Two controls are worked together, within a limit on the rate"
    action_experience: "high: Every crew practises it twice a year"
    error_factor: 5
  HPI-XHE-STOP:
    description: The crew fails to stop safety injection before the generator overfills
    type: after
    cues: Subcooling, pressure and pressuriser level meet the criteria
    procedures: The tube rupture procedure
    reports: SYN-003; SYN-020
    scenario: short of time
    node: sa
    slice: 9
    fails: lost=0.05; kept=0.001
    fails_source: Synthetic estimate
    recordings: *both
    error_factor: 5
  AFW-XHE-RESTORE:
    description: An auxiliary feedwater train is left misaligned after a test
    type: before
    procedures: The quarterly pump test
    steps: |
      Omits to reopen the discharge valve | 0.003 | Synthetic figure
      recovery | An independent check | 0.1 | Synthetic figure | low
      Leaves the controller in manual | 0.001 | Synthetic figure
      recovery | The shift's panel walk-down | 0.05 | Synthetic figure | zero
    error_factor: 10
  RWS-XHE-REFILL:
    description: The crew fails to refill the water storage tank after an unisolated leak
    type: after
    cues: Low tank level alarm
    procedures: Loss of emergency recirculation
    value: 0.0005
    source: Synthetic figure
combinations:
  - events: [SGI-XHE-ISOLATE, RWS-XHE-REFILL]
    links: ["no,no,no,yes"]
  - events: [RCS-XHE-COOLDOWN, RWS-XHE-REFILL]
    links: ["no,no,no,yes"]
  - events: [HPI-XHE-STOP, RWS-XHE-REFILL]
    links: ["no,no,no,yes"]
variations:
  5th percentile: {percentile: 5}
  95th percentile: {percentile: 95}
  more dependence: {dependence: higher}
  extreme stress: {levels: {RCS-XHE-COOLDOWN: {stress: extreme}}}
basic_events:
  IE-SGTR: 0.002
  AFW-PUMP-B: 0.004
  FEED-AND-BLEED: 0.02
  HPI-TRAINS: 0.0005
  RHR-TRAINS: 0.003
  SGI-RELIEF-OPEN: 0.01
  SGI-XHE-ISOLATE: 0.01
  RCS-XHE-COOLDOWN: 0.02
  HPI-XHE-STOP: 0.01
  AFW-XHE-RESTORE: 0.001
  RWS-XHE-REFILL: 0.001
cut_sets:
  - [IE-SGTR, SGI-XHE-ISOLATE, RWS-XHE-REFILL]
  - [IE-SGTR, RCS-XHE-COOLDOWN, RWS-XHE-REFILL]
  - [IE-SGTR, HPI-XHE-STOP, RWS-XHE-REFILL]
  - [IE-SGTR, SGI-RELIEF-OPEN, RWS-XHE-REFILL]
  - [IE-SGTR, SGI-XHE-ISOLATE, RHR-TRAINS]
  - [IE-SGTR, RCS-XHE-COOLDOWN, HPI-TRAINS]
  - [IE-SGTR, AFW-XHE-RESTORE, AFW-PUMP-B, FEED-AND-BLEED]
  - [IE-SGTR, HPI-TRAINS]
