name: The true network (synthetic)
description: A made-up truth. The reports are drawn from it, and the experts answer by its weights.
nodes:
  organization:
    states: &grades [poor, nominal, good]
    table: [0.15, 0.45, 0.4]
  complexity:
    states: *grades
    table: [0.2, 0.45, 0.35]
  automation:
    states: *grades
    table: [0.2, 0.4, 0.4]
  training: &follows_organization
    states: *grades
    parents: [organization]
    table: &follows [[0.7, 0.25, 0.05], [0.12, 0.66, 0.22], [0.03, 0.22, 0.75]]
  teamwork: *follows_organization
  procedures: *follows_organization
  environment: *follows_organization
  available_time:
    states: *grades
    parents: [complexity]
    table: *follows
  interface:
    states: *grades
    parents: [automation]
    table: *follows
  stress:
    states: *grades
    parents: [available_time, complexity, training]
    r_index: {weights: {available_time: 0.5, complexity: 0.35, training: 0.15}, r: 2}
  attention:
    states: *grades
    parents: [interface, environment, automation]
    r_index: {weights: {interface: 0.55, environment: 0.15, automation: 0.3}, r: 2}
  sa:
    states: [lost, kept]
    parents: [training, teamwork, stress, attention]
    anchored:
      weights: {training: 0.38, teamwork: 0.14, stress: 0.26, attention: 0.22}
      best: 0.02
      worst: 0.9
