name: Eleven factors of situation awareness
factors:
  - id: teamwork
    label: Teamwork
    aliases: [Teamwork and Communication, Team Communication and Cooperation, Teamwork Level]
    question: Did the crew share facts and check each other?
    levels:
      - vital facts not passed on, or open conflict
      - a briefing, read-back or peer check was missed
      - routine coordination worked
      - clear updates and working peer checks
      - the crew anticipated and challenged each other
    cues: [miscommunicat*, communicat*, misunderst*, not informed, not told, never told,
      not notified, failed to inform, did not inform, did not tell, no brief*, not briefed,
      readback, read back, repeat back, misheard, handover, hand off, handoff, turnover,
      shift change, peer check*, coordinat*, no response, clarif*]
    codes: ["Human Factors: Communication Breakdown", "Cross-cutting aspect: H.4",
      "Cross-cutting aspect: H.1(c)", "Cross-cutting aspect: H.3(b)"]
  - id: training
    label: Training
    aliases: [Training Level]
    question: Had the crew learnt and practised this?
    levels:
      - never trained for it, or taught wrongly
      - knowledge was thin or out of date
      - qualified, with the basic knowledge
      - had practised it recently
      - drilled often, variants included
    cues: [training, trained, trainee*, untrained, inexperience*, lack of experience, unfamiliar*,
      not familiar, lack of knowledge, knowledge gap*, knowledge deficien*, did not understand,
      did not know, student*, first time, new to, proficien*, unqualified, not qualified, rusty]
    codes: ["Human Factors: Training / Qualification", "Cross-cutting aspect: H.9",
      "Cross-cutting aspect: H.2(b)"]
  - id: procedures
    label: Procedures
    aliases: [Procedure Quality]
    question: Did the written guidance fit the situation?
    levels:
      - missing, wrong or open to two readings
      - a step or caution was unclear or misplaced
      - usable with some interpretation
      - clear and easy to follow
      - clear, complete and proven in use
    cues: [procedure did not, procedures did not, inadequate procedur*, procedural deficien*,
      procedure deficien*, procedure was unclear, no procedure, no guidance, inadequate guidance,
      lack of guidance, missing step, ambiguous*, outdated, out of date, procedure revis*,
      revised the procedure, instructions did not, checklist*, the manual, chart*]
    codes: ["Contributing Factors: Procedure", "Contributing Factors: Manuals",
      "Contributing Factors: Chart Or Publication", "Cross-cutting aspect: H.7",
      "Cross-cutting aspect: H.2(c)"]
  - id: interface
    label: Interface
    aliases: [Human-Machine Interface, Interface Quality, HMI]
    question: Did displays and alarms show what was needed?
    levels:
      - misleading, absent or buried in alarms
      - hard to find, read or tell apart
      - what was needed could be read
      - well grouped, with trends at hand
      - the plant's state was plain at a glance
    cues: [display*, indicat*, label*, mislabel*, no alarm, nuisance alarm*, alarm flood,
      annunciat*, screen*, button*, knob*, wrong switch, selector, misleading, hard to read,
      difficult to read, not visible, cursor, menu*, entered the wrong]
    codes: ["Human Factors: Human-Machine Interface"]
  - id: complexity
    label: Complexity
    aliases: [Task Complexity]
    question: How much had to be worked out at once?
    levels:
      - "extremely complex: faults masked each other"
      - several tasks or unclear symptoms
      - an ordinary amount to track
      - few steps, with clear cues
      - "very simple: one obvious task"
    cues: [workload, work load, task saturat*, overload*, overwhelm*, very busy, extremely busy,
      complex*, complicated, simultaneous*, concurrent*, at the same time, multiple tasks,
      multitask*, juggl*, masked, a lot going on]
    codes: ["Human Factors: Workload"]
  - id: automation
    label: Automation
    aliases: [Automation Level]
    question: Did automatic systems support the crew?
    levels:
      - no support, or it acted unseen against them
      - much manual work, or an unclear mode
      - some tasks were supported
      - dependable, and its actions visible
      - full support that the crew could oversee
    cues: [automation, autopilot, automatic mode, auto mode, manual mode, mode change, software,
      failed to capture, did not capture, controller malfunction*, did not automatically,
      failed to automatically, uncommanded, manual confirmation, computer*]
    codes: ["Contributing Factors: Software and Automation"]
  - id: organization
    label: Organization
    aliases: [Organizational Factors, Organisational Factors, Organisation]
    question: Did management and culture support safe work?
    levels:
      - known problems were tolerated
      - gaps in planning, staffing or oversight
      - ordinary standards were kept
      - problems were found and fixed
      - safety plainly came first
    cues: [management, supervis*, oversight, staffing, short staffed, understaffed, company polic*,
      policy, culture, expectations, standards, inadequate planning, poor planning,
      corrective action program*, organizational, organisational, programmatic, deferred, tolerated]
    codes: ["Contributing Factors: Company Policy", "Contributing Factors: Staffing",
      "Cross-cutting aspect: H.1", "Cross-cutting aspect: H.2", "Cross-cutting aspect: H.3",
      "Cross-cutting aspect: H.5", "Cross-cutting aspect: H.3(a)", "Cross-cutting aspect: H.4(c)"]
  - id: available_time
    label: Available time
    question: Was there time to notice, decide and act?
    levels:
      - too little, even without error
      - barely enough; the crew hurried
      - enough
      - time to check
      - far more than was needed
    cues: [time pressure, schedule pressure, time constraint*, rush*, hurr*, not enough time,
      insufficient time, no time, little time, short notice, last minute, behind schedule,
      running late, tight schedule, expedit*, deadline*, time compress*]
    codes: ["Human Factors: Time Pressure"]
  - id: environment
    label: Environment
    aliases: [Work Environment]
    question: Did noise, light, heat and space allow the work?
    levels:
      - they prevented seeing, hearing or acting
      - they got in the way
      - they made no difference
      - quiet and orderly
      - ideal for the task
    cues: [noise, noisy, loud, poor lighting, dimly, dark*, glare, cramped, confined, congested,
      heat stress, hot and humid, smoke, fumes, poor visibility, obscured, housekeeping,
      hard to reach]
    codes: ["Contributing Factors: Environment - Non Weather Related"]
  - id: attention
    label: Attention
    aliases: [Attention Level]
    question: Was the crew's attention where it was needed?
    levels:
      - fixated, absent or exhausted
      - distracted or divided
      - ordinary monitoring
      - alert, with regular scans
      - caught even faint cues
    cues: [distract*, fatigue*, tired*, exhausted, fixat*, preoccupied, inattent*, attention,
      did not notice, failed to notice, unnoticed, overlook*, forgot*, complacen*, interrupt*,
      focused on, lost track, self check*, lapse*]
    codes: ["Human Factors: Distraction", "Human Factors: Fatigue"]
  - id: stress
    label: Stress
    aliases: [Stress Level]
    question: How much strain was the crew under?
    levels:
      - extreme stress that disrupted thinking
      - clear pressure or worry
      - the usual strain of the job
      - composed
      - calm throughout
    cues: [stress*, anxious, anxiety, nervous*, panic*, startle*, flustered, overwhelm*,
      under pressure, felt pressure*, frighten*, scared, upset, shaken, worried, adrenaline]
