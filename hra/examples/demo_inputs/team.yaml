# Synthetic and model-labelled. The second rater is the first, but for these differences.
failures:
  perception: [SYN-001, SYN-004, SYN-005, SYN-011, SYN-014, SYN-015, SYN-017, SYN-018, SYN-021]
  comprehension: [SYN-002, SYN-009, SYN-010, SYN-012, SYN-020, SYN-024]
  projection: [SYN-003, SYN-008, SYN-013, SYN-019, SYN-023]
  none: [SYN-006, SYN-007, SYN-016, SYN-022]
# The report, the factor, the second rater's grade, the decision, and its reason.
differences:
  - [SYN-001, procedures, 1, 2, The procedure lacked one step but was not wrong.]
  - [SYN-001, attention, 2, 0, The crew watched what there was; the monitor was out of service.]
  - [SYN-002, teamwork, 2, 1, The order went without read-back or peer check.]
  - [SYN-003, training, 0, 2, The report names a gap in training.]
  - [SYN-005, interface, 1, 1, The display gave no sign of the leak.]
  - [SYN-010, complexity, 2, 1, Two faults masked each other.]
  - [SYN-014, stress, 1, 2, The crew was under pressure but kept working.]
  - [SYN-016, organization, 3, 2, The report finds a gap in oversight.]
  - [SYN-021, environment, 0, 2, The surroundings got in the way.]
  - [SYN-023, automation, 1, 1, The mode changed unseen.]
