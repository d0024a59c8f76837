# The five grades are for coding reports. They are not SPAR-H's own levels, and carry no multiplier.
name: SPAR-H's eight factors
factors:
  - id: available_time
    label: Available time
    aliases: [Time]
    question: How did the time at hand compare with the time needed?
    levels:
      - too little to succeed
      - only just enough
      - enough, with some to spare
      - several times what was needed
      - so much that time played no part
    cues: [time pressure, schedule pressure, time constraint*, rush*, hurr*, not enough time,
      insufficient time, no time, little time, short notice, last minute, behind schedule,
      running late, tight schedule, expedit*, deadline*, time compress*]
    codes: ["Human Factors: Time Pressure"]
  - id: stress
    label: Stress
    aliases: [Stress and Stressors, Stress/Stressors, Stressors]
    question: How far did threat or strain work against the crew?
    levels:
      - "extreme: sudden, lasting and disabling"
      - "high: clearly above the usual"
      - the level that suits good work
      - composed despite the event
      - calm throughout
    cues: [stress*, anxious, anxiety, nervous*, panic*, startle*, flustered, overwhelm*,
      under pressure, felt pressure*, frighten*, scared, upset, shaken, worried, adrenaline]
  - id: complexity
    label: Complexity
    question: How hard was the task, in its setting?
    levels:
      - "highly complex: many unknowns or parallel faults"
      - "moderately complex: some ambiguity"
      - no special difficulty
      - simple, with clear cues
      - "obvious: hard to get wrong"
    cues: [workload, work load, task saturat*, overload*, overwhelm*, very busy, extremely busy,
      complex*, complicated, simultaneous*, concurrent*, at the same time, multiple tasks,
      multitask*, juggl*, masked, a lot going on]
    codes: ["Human Factors: Workload"]
  - id: experience
    label: Experience
    aliases: [Experience and Training, Experience/Training, Training]
    question: Did training and experience cover this task?
    levels:
      - neither trained nor practised
      - little experience, or thin training
      - trained, with ordinary experience
      - practised recently
      - mastered, in many variants
    cues: [training, trained, trainee*, untrained, inexperience*, lack of experience, unfamiliar*,
      not familiar, lack of knowledge, knowledge gap*, knowledge deficien*, did not understand,
      did not know, student*, first time, new to, proficien*, unqualified, not qualified, rusty]
    codes: ["Human Factors: Training / Qualification", "Cross-cutting aspect: H.9",
      "Cross-cutting aspect: H.2(b)"]
  - id: procedures
    label: Procedures
    question: Did formal procedures support the task?
    levels:
      - none, or a needed part was missing
      - at hand, but hard to use
      - at hand and usable
      - clear, and a real help
      - led the crew from symptoms to the answer
    cues: [procedure did not, procedures did not, inadequate procedur*, procedural deficien*,
      procedure deficien*, procedure was unclear, no procedure, no guidance, inadequate guidance,
      lack of guidance, missing step, ambiguous*, outdated, out of date, procedure revis*,
      revised the procedure, instructions did not, checklist*, the manual, chart*]
    codes: ["Contributing Factors: Procedure", "Contributing Factors: Manuals",
      "Contributing Factors: Chart Or Publication", "Cross-cutting aspect: H.7",
      "Cross-cutting aspect: H.2(c)"]
  - id: ergonomics
    label: Ergonomics
    aliases: [Ergonomics and HMI, Ergonomics/HMI, HMI]
    question: Did equipment, displays and layout support the task?
    levels:
      - an indication was missing or misleading
      - "poor: they got in the way"
      - adequate
      - "good: what was needed was at hand"
      - made the right action the easy one
    cues: [display*, indicat*, label*, mislabel*, no alarm, nuisance alarm*, alarm flood,
      annunciat*, screen*, button*, knob*, wrong switch, selector, misleading, hard to read,
      difficult to read, not visible, cursor, menu*, entered the wrong]
    codes: ["Human Factors: Human-Machine Interface"]
  - id: fitness
    label: Fitness
    aliases: [Fitness for Duty]
    question: Were the people fit for the task, in body and mind?
    levels:
      - "unfit: unable to do it"
      - degraded by fatigue, illness or worry
      - no known impairment
      - rested and alert
      - fit, and that was checked
    cues: [fatigue*, tired*, exhausted, asleep, drowsy, lack of sleep, overtime, long day, illness,
      sick, unwell, medication, alcohol, fitness for duty, personal problem*]
    codes: ["Human Factors: Fatigue", "Human Factors: Physiological - Other"]
  - id: work_processes
    label: Work processes
    question: Did planning, communication and oversight support the work?
    levels:
      - they broke down
      - "poor: a gap in planning, handover or oversight"
      - they made no difference
      - "good: well planned and well led"
      - they caught errors before they mattered
    cues: [miscommunicat*, not informed, no brief*, handover, turnover, peer check*, coordinat*,
      management, supervis*, oversight, staffing, policy, culture, inadequate planning,
      poor planning, work control]
    codes: ["Human Factors: Communication Breakdown", "Cross-cutting aspect: H.4",
      "Cross-cutting aspect: H.1(c)", "Cross-cutting aspect: H.3(b)",
      "Contributing Factors: Company Policy", "Contributing Factors: Staffing",
      "Cross-cutting aspect: H.1", "Cross-cutting aspect: H.2", "Cross-cutting aspect: H.3",
      "Cross-cutting aspect: H.5", "Cross-cutting aspect: H.3(a)", "Cross-cutting aspect: H.4(c)"]
