# Synthetic and model-labelled: no time, level or probability here describes a real plant.
events:
  HFE-1:
    description: The crew fails to restore auxiliary feedwater
    type: after
    synthetic: yes
    cues: No feedwater flows after the trip
    procedures: The procedure for a reactor trip
    method: network
    error_factor: 5
    node: sa
    slice: 3
    fails: {lost: 0.1, kept: 0.001}
    fails_source: Synthetic estimate
    spar_h:
      diagnosis:
        procedures: {level: symptom-oriented, reason: A flowchart of symptoms}
      action:
        stress: {level: high, reason: The steam generators are drying out}
  FEED-AND-BLEED:
    description: The crew fails to start feed and bleed
    type: after
    synthetic: yes
    accident_scenario: All feedwater is lost after a trip
    success_criteria: One pump and both relief valves within 45 minutes
    cues: The level in the steam generators is low
    procedures: The procedure for a loss of heat sink
    staffing: A supervisor and two operators
    training: In the simulator, every year
    place: The control room
    feasibility: The time, the staff and the cues suffice
    feasible: yes
    task_analysis:
      - {what: Diagnose, phase: decide, who: Supervisor, minutes: 4, source: A synthetic drill}
      - what: Establish the flow
        who: Reactor operator
        where: The main board
        source: A synthetic walk-down
        steps:
          - {what: Start a pump, minutes: 2, error: Starts none, recovery: Step 11 checks the flow}
          - {what: Open both relief valves, minutes: 3}
    timeline:
      window: {minutes: 45, source: A synthetic thermal-hydraulic run}
      delay: {minutes: 20, source: A synthetic thermal-hydraulic run}
    method: spar_h
    spar_h:
      diagnosis:
        stress: {level: high, reason: Opening the valves contaminates the containment}
      action:
        stress: {level: high, reason: As for the diagnosis}
        complexity: {level: moderate, reason: Two trains}
    idheas_eca:
      tasks:
        - name: Recognise the loss of heat sink
          modes:
            understanding:
              attributes:
                Inf1: {level: 1, reason: One level gauge lags}
                MF2: {reason: The level is falling fast}
    heart:
      task: F
      reason: A written procedure, with a peer check
      conditions:
        2: {share: 0.4, reason: Nine minutes of twenty-five}
    slim:
      judgment: panel
      ratings:
        time: {level: 4, reason: Little to spare}
        training: {level: 8, reason: Drilled every year}
      anchors:
        - {name: A routine start, hep: 1e-4, source: Synthetic, ratings: {time: 9, training: 9}}
        - {name: A local repair, hep: 0.1, source: Synthetic, index: 3}
    steps:
      - {description: Waits too long for feedwater, hep: 0.01, source: Synthetic}
      - description: Starts no pump
        hep: 0.01
        source: Synthetic
        recoveries:
          - {description: Step 11 checks the flow, hep: 0.1, source: Synthetic, dependence: low}
  HFE-2:
    description: The crew fails to switch to recirculation from the sump
    type: after
    synthetic: yes
    cues: The level in the storage tank is low
    procedures: The procedure for recirculation
    method: own_low_power
    own_low_power:
      stress: {level: high, reason: The containment is contaminated}
      time: {level: enough, reason: Half an hour}
