# The 19 categories are Shappell and Wiegmann's, at second hand. The questions, the five grades and
# the cues are this project's: HFACS itself only says whether a category is present.
name: HFACS
factors:
  - id: skill_error
    label: Skill-based error
    question: "Unsafe acts: what part did a slip or lapse in a practised action play?"
    levels: &grades
      - present, and a main cause
      - present, and a contributing cause
      - looked into, and it played no part
      - absent, with signs of good practice
      - absent, and good practice limited the event
    cues: [slip*, lapse*, forgot*, omitted, inadvertent*, wrong switch, wrong valve]
  - id: decision_error
    label: Decision error
    question: "Unsafe acts: what part did a choice that did not fit the situation play?"
    levels: *grades
    cues: [misdiagnos*, wrong decision, incorrectly decided, misjudg*, wrong procedure]
  - id: perceptual_error
    label: Perceptual error
    question: "Unsafe acts: what part did seeing or hearing something wrongly play?"
    levels: *grades
    cues: [misread*, misheard, mistook, did not see, illusion]
  - id: routine_violation
    label: Routine violation
    question: "Unsafe acts: what part did a habitual and tolerated breach of the rules play?"
    levels: *grades
    cues: [common practice, shortcut*, workaround*, always done, habitual*]
  - id: exceptional_violation
    label: Exceptional violation
    question: "Unsafe acts: what part did a lone breach of the rules that nobody would tolerate play?"
    levels: *grades
    cues: [deliberate*, wilful*, willful*, falsif*, knowingly]
  - id: mental_state
    label: Adverse mental state
    question: "Preconditions: what part did distraction, stress, complacency or mental fatigue play?"
    levels: *grades
    cues: [distract*, complacen*, stress*, fixat*, preoccup*]
  - id: physiological_state
    label: Adverse physiological state
    question: "Preconditions: what part did illness, exhaustion or another bodily state play?"
    levels: *grades
    cues: [illness, sick, exhaust*, dehydrat*, medication]
  - id: personal_limits
    label: Physical or mental limits
    question: "Preconditions: what part did a demand beyond what the person could meet play?"
    levels: *grades
    cues: [could not reach, overload*, beyond the ability, reaction time]
  - id: physical_environment
    label: Physical environment
    question: "Preconditions: what part did weather, heat, noise, light or the like play?"
    levels: *grades
    cues: [noise, noisy, lighting, weather, cramped, heat]
  - id: technological_environment
    label: Technological environment
    question: "Preconditions: what part did the design of equipment, displays, checklists or automation play?"
    levels: *grades
    cues: [display*, labell*, labeling, automation, interface, design]
  - id: crew_resources
    label: Crew resource management
    question: "Preconditions: what part did poor communication, coordination or leadership in the crew play?"
    levels: *grades
    cues: [miscommunicat*, turnover, handover, briefing, coordinat*]
  - id: personal_readiness
    label: Personal readiness
    question: "Preconditions: what part did off-duty conduct that left a person unready play?"
    levels: *grades
    cues: [lack of sleep, alcohol, unrested, self-medicat*]
  - id: inadequate_supervision
    label: Inadequate supervision
    question: "Supervision: what part did a lack of guidance, training or oversight play?"
    levels: *grades
    cues: [oversight, unsupervised, supervision, no guidance]
  - id: inappropriate_planning
    label: Inappropriate operations planned
    question: "Supervision: what part did work that was planned with undue risk or load play?"
    levels: *grades
    cues: [schedul*, planning, understaff*, overtime]
  - id: uncorrected_problem
    label: Known problem left uncorrected
    question: "Supervision: what part did a known deficiency that supervisors let stand play?"
    levels: *grades
    cues: [known problem, not corrected, recurr*, previously identified]
  - id: supervisory_violation
    label: Supervisory violation
    question: "Supervision: what part did a supervisor's own disregard of the rules play?"
    levels: *grades
    cues: [supervisor directed, authorized without, told to skip, unqualified]
  - id: resource_management
    label: Resource management
    question: "Organisation: what part did how staff, money and equipment were allotted play?"
    levels: *grades
    cues: [budget*, staffing, funding, spare parts]
  - id: organisational_climate
    label: Organisational climate
    question: "Organisation: what part did the organisation's culture, policies or structure play?"
    levels: *grades
    cues: [culture, climate, morale, production pressure]
  - id: organisational_process
    label: Organisational process
    question: "Organisation: what part did the organisation's procedures, standards or programmes play?"
    levels: *grades
    cues: [program*, standards, change management, process]
