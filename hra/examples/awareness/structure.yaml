# The analyst's model. The nine static factors have no recipe, since their tables are learnt.
name: Loss of situation awareness
description: >-
  A synthetic model. Nine static factors shape stress and attention, which change from slice to
  slice and, with training and teamwork, decide whether the crew keeps its awareness. The arcs
  between the static factors join those that go together in the factor analysis.
slices: 10
slice_minutes: 5
nodes:
  organization: {label: Organization, states: &grades [poor, nominal, good]}
  automation: {label: Automation, states: *grades}
  complexity: {label: Complexity, states: *grades}
  training: {label: Training, states: *grades, parents: [organization]}
  teamwork: {label: Teamwork, states: *grades, parents: [organization]}
  procedures: {label: Procedures, states: *grades, parents: [organization]}
  environment: {label: Environment, states: *grades, parents: [organization]}
  interface: {label: Interface, states: *grades, parents: [automation]}
  available_time: {label: Available time, states: *grades, parents: [complexity]}
  stress:
    label: Stress
    dynamic: true
    states: *grades
    parents: [available_time, complexity, training]
    r_index: {judgment: stress, r: 2}
    source: &panel The synthetic panel
    transition: {previous: [stress], persistent: {minutes: 15}, source: *panel}
  attention:
    label: Attention
    dynamic: true
    states: *grades
    parents: [interface, environment, automation]
    r_index: {judgment: attention, r: 2}
    source: *panel
    transition: {previous: [attention], persistent: {minutes: 10}, source: *panel}
  sa:
    label: Situation awareness
    dynamic: true
    states: [lost, kept]
    parents: [training, teamwork, stress, attention]
    anchored: {judgment: sa, best: 0.02, worst: 0.9}
    source: *panel
    uncertainty: {best: error factor 3, worst: 0.8 to 1}
