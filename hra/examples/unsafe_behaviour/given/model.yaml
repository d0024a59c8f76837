# Synthetic: no number here describes a real site.
name: Unsafe behaviour
nodes:
  risk:
    label: The worker's risk level
    states: [IV, III, II, I]
    table: [0.25, 0.25, 0.25, 0.25]
    source: No view before the survey
