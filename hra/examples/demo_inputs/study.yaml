# Synthetic inputs, written for this demo. Its model and its drawn inputs are in ../awareness.
title: Loss of situation awareness in a steam generator tube rupture
summary: >-
  A tube ruptures at full power. The crew must identify and isolate the affected steam generator,
  cool down, and stop safety injection before the generator overfills. The ten slices run from the
  quiet minutes before the first radiation alarm to the end of safety injection. In the case
  assessed, the procedures are nominal, skin conductance shows stress from the trip to the
  end, the pupils show a lapse of attention at isolation, and the crew is found to have lost
  the picture at slice 4. The study asks how likely it is to be lost again at the end, why it was
  lost, and what would help most.
block: {Document: DEMO-HRA-1, Plant: A synthetic four-loop pressurised water reactor}
texts:
  Scope and assumptions: >-
    The study covers one tube rupture at full power, from the first alarm to a stable state, with
    offsite power available and a full crew. It has one error before the initiating event and four
    after it. Errors of commission, and ruptures of several tubes, are outside its scope.
  Data: >-
    The first 24 reports are written and model-labelled. The others, the experts' comparisons and
    the two recordings are drawn by seeded code from the stated truth of the example "awareness".
question:
  evidence: [procedures=nominal, sa@4=lost]
  target: sa@9=lost
scenarios:
  untrained crew: [training=poor]
  short of time: ["available_time=poor: The generator overfills in 35 minutes"]
  after retraining: [do(training=good)]
extras: [inputs, improve]
