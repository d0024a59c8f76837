name: Loss of situation awareness
description: >-
  Nine static factors shape stress and attention, which change from slice to slice and, with
  training and teamwork, decide whether the crew keeps its awareness of the situation.
slices: 10
nodes:
  organization:
    label: Organization
    states: [poor, nominal, good]
    table: [0.1, 0.3, 0.6]
    illustrative: true
  automation:
    label: Automation
    states: [poor, nominal, good]
    table: [0.05, 0.35, 0.6]
    illustrative: true
  available_time:
    label: Available time
    states: [poor, nominal, good]
    table: [0.14, 0.36, 0.5]
    illustrative: true
  environment:
    label: Environment
    states: [poor, nominal, good]
    parents: [organization]
    r_index: {weights: {organization: 1}, r: 2}
    illustrative: true
  training:
    label: Training
    states: [poor, nominal, good]
    parents: [organization]
    r_index: {weights: {organization: 1}, r: 2}
    illustrative: true
  procedures:
    label: Procedures
    states: [poor, nominal, good]
    parents: [organization]
    r_index: {weights: {organization: 1}, r: 2}
    illustrative: true
  interface:
    label: Interface
    states: [poor, nominal, good]
    parents: [organization, automation]
    r_index: {weights: {organization: 0.4, automation: 0.6}, r: 2}
    illustrative: true
  teamwork:
    label: Teamwork
    states: [poor, nominal, good]
    parents: [organization, training]
    r_index: {weights: {organization: 0.45, training: 0.55}, r: 2}
    illustrative: true
  complexity:
    label: Complexity
    states: [poor, nominal, good]
    parents: [procedures, interface]
    r_index: {weights: {procedures: 0.6, interface: 0.4}, r: 2}
    illustrative: true
  stress:
    label: Stress
    dynamic: true
    states: [poor, nominal, good]
    parents: [available_time, complexity, training]
    r_index: {weights: {available_time: 0.45, complexity: 0.35, training: 0.2}, r: 2}
    illustrative: true
    transition:
      previous: [stress]
      r_index:
        weights: {available_time: 0.18, complexity: 0.14, training: 0.08, stress@-1: 0.6}
        r: 2
      illustrative: true
  attention:
    label: Attention
    dynamic: true
    states: [poor, nominal, good]
    parents: [interface, environment, automation]
    r_index: {weights: {interface: 0.5, environment: 0.3, automation: 0.2}, r: 2}
    illustrative: true
    transition:
      previous: [attention]
      r_index:
        weights: {interface: 0.2, environment: 0.12, automation: 0.08, attention@-1: 0.6}
        r: 2
      illustrative: true
  sa:
    label: Situation awareness
    dynamic: true
    states: [lost, kept]
    parents: [training, teamwork, stress, attention]
    anchored:
      weights: {training: 0.4, teamwork: 0.15, stress: 0.28, attention: 0.17}
      best: 0.02
      worst: 0.9
    illustrative: true
