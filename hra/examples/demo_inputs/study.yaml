# Synthetic inputs, written for this demo. The judgments are model-labelled.
title: Loss of situation awareness in a steam generator tube rupture
summary: >-
  A tube ruptures at full power. The crew must identify and isolate the affected steam generator,
  cool down, and stop safety injection before the generator overfills. The ten slices run from the
  first radiation alarm to the end of safety injection. In the case assessed, the procedures are
  nominal, stress rises after the trip and through the cooldown, attention wavers at isolation, and
  the crew is found to have lost the picture at slice 4. The study asks how likely it is to be lost
  again at the end, why it was lost, and what would help most.
block: {Document: DEMO-HRA-1, Plant: A synthetic four-loop pressurised water reactor}
texts:
  Scope and assumptions: >-
    The study covers one tube rupture at full power, from the first alarm to a stable state, with
    offsite power available and a full crew. It has one error before the initiating event and four
    after it. Errors of commission, and ruptures of several tubes, are outside its scope.
slice_minutes: 5
judges: [synthetic A, synthetic B, synthetic C]
# For each table: the first item, the second, and each judge's ratio of first to second.
judgments:
  sa:
    - [training, teamwork, 3, 2, 2]
    - [training, stress, 2, 1, 2]
    - [training, attention, 2, 2, 1]
    - [teamwork, stress, 1/2, 1/2, 1]
    - [teamwork, attention, 1, 1/2, 1/2]
    - [stress, attention, 2, 1, 1/2]
  stress:
    - [available_time, complexity, 2, 1, 2]
    - [available_time, training, 3, 2, 4]
    - [complexity, training, 2, 3, 1]
  attention:
    - [interface, environment, 3, 2, 4]
    - [interface, automation, 2, 3, 2]
    - [environment, automation, 1/2, 1, 1/3]
evidence:
  - procedures=nominal
  - stress@1=0.5,0.4,0.1
  - stress@3=0.7,0.25,0.05
  - attention@3=0.6,0.3,0.1
  - sa@4=lost
  - stress@6=0.4,0.5,0.1
target: sa@9=lost
uncertainty:
  organization: {table: sample size 30}
  training: {r: 1 to 3}
  sa: {best: error factor 3, worst: 0.8 to 1}
scenarios:
  untrained crew: [training=poor]
  short of time: [available_time=poor, stress@0=poor]
  after retraining: [do(training=good)]
extras: [inputs, improve]
alarms: {cuts: "5, 10", classes: "good, nominal, poor"}
