# A made-up truth, beside true-network.yaml. Every file of this example is synthetic.
# The factors that go together in the true network.
groups:
  - [organization, training, teamwork, procedures, environment]
  - [complexity, available_time, stress]
  - [automation, interface, attention]
# The loading of each item of the survey on its own latent factor. On the others it is 0.
loadings:
  - {briefings: 0.8, read_back: 0.75, speaking_up: 0.7, handover: 0.6}
  - {pace: 0.8, interruptions: 0.7, staffing: 0.65, breaks: 0.55}
  - {displays: 0.8, alarms: 0.75, labels: 0.65, lighting: 0.55}
# From and until which minute of the recordings each was poor.
poor_minutes:
  stress: [10, 30]
  attention: [15, 25]
