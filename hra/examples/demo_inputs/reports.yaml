# Synthetic event reports, written for this demo. No such events took place.
# The ratings are model-labelled.
- id: SYN-001
  title: Delayed diagnosis of a tube rupture with the condenser off-gas monitor out of service
  date: 2014-03-18
  text: >-
    On March 18 at 0214, with Unit 1 in Mode 1 at 100 percent power, pressurizer level began to
    fall and charging flow rose to its maximum. The condenser off-gas radiation monitor had been
    out of service for eleven days. No control room indication of secondary radioactivity
    responded during the first nine minutes, and the crew searched for a leak inside
    containment. The reactor was tripped manually at 0223 and safety injection actuated. The
    leak procedure offered no alternative diagnostic step for an unavailable monitor. The shift
    technical advisor spoke up about a feed flow mismatch and the supervisor promptly briefed
    the crew, after which steam generator B was isolated at 0251. Peak leakage was estimated at
    310 gpm. The tube had been worn through by a loose part. Management had deferred the monitor
    repair three times without assigning compensatory sampling. The monitor has been restored
    and its allowed outage time is now limited to 72 hours.
  ratings:
    interface: {grade: 1, quote: "No control room indication of secondary radioactivity responded during the first nine minutes"}
    procedures: {grade: 2, quote: "The leak procedure offered no alternative diagnostic step for an unavailable monitor"}
    teamwork: {grade: 4, quote: "The shift technical advisor spoke up about a feed flow mismatch and the supervisor promptly briefed the crew"}
    organization: {grade: 1, quote: "Management had deferred the monitor repair three times without assigning compensatory sampling"}
- id: SYN-002
  title: Intact steam generator isolated during a simulator evaluation
  date: 2014-08-07
  text: >-
    During an annual operating test at Plant C, a crew was given a 400 gpm rupture in steam
    generator C from full power. The trip and safety injection were handled correctly. At 0942
    the supervisor ordered the ruptured generator isolated. The order did not name the
    generator, was not repeated back, and received no peer check. The balance-of-plant operator
    closed the main steam isolation valve for generator B. The B and C handswitches are
    identical and sit two inches apart with no demarcation. The operator moved to the next step
    without looking at the valve position lights. The cooldown then drew steam from the ruptured
    generator for seven minutes before falling pressure revealed the error. Evaluators noted
    that the isolation step was clearly written and listed each valve by number. In the debrief,
    the operator described feeling rattled after failing the previous week's evaluation. The
    crew was removed from shift pending remediation, and colored borders were added to the
    panel.
  ratings:
    teamwork: {grade: 1, quote: "The order did not name the generator, was not repeated back, and received no peer check"}
    interface: {grade: 2, quote: "The B and C handswitches are identical and sit two inches apart with no demarcation"}
    attention: {grade: 2, quote: "The operator moved to the next step without looking at the valve position lights"}
    procedures: {grade: 4, quote: "the isolation step was clearly written and listed each valve by number"}
    stress: {grade: 2, quote: "the operator described feeling rattled after failing the previous week's evaluation"}
- id: SYN-003
  title: Ruptured steam generator overfilled after late termination of safety injection
  date: 2015-01-26
  text: >-
    Unit 2 was at 98 percent power when a tube in steam generator A failed at 1607. The reactor
    tripped on low pressurizer pressure. A startup transformer lockout followed, stopping the
    reactor coolant pumps and removing instrument air. The crew had to manage the rupture,
    natural circulation and the loss of air at once, each masking symptoms of the others.
    Cooldown was completed at 1649. By then less than three minutes remained before overfill,
    and the remaining steps needed at least ten. Safety injection was terminated at 1704, after
    water had entered the steam line and lifted a safety valve. Operators reported being
    overwhelmed once they knew a release was in progress, and one briefly froze at the controls.
    Requalification scenarios had never combined a rupture with a loss of offsite power. The
    emergency procedures were adequate and were followed as written. Calculated dose at the site
    boundary was below one millirem. The steam line supports were inspected and the combined
    scenario was added to the training cycle.
  ratings:
    complexity: {grade: 1, quote: "The crew had to manage the rupture, natural circulation and the loss of air at once, each masking symptoms of the others"}
    available_time: {grade: 1, quote: "less than three minutes remained before overfill, and the remaining steps needed at least ten"}
    stress: {grade: 1, quote: "Operators reported being overwhelmed once they knew a release was in progress, and one briefly froze at the controls"}
    training: {grade: 2, quote: "Requalification scenarios had never combined a rupture with a loss of offsite power"}
    procedures: {grade: 3, quote: "The emergency procedures were adequate and were followed as written"}
- id: SYN-004
  title: Rising primary-to-secondary leakage missed across shift turnover
  date: 2015-05-12
  text: >-
    Plant F was operating at full power with a known tube leak of 8 gallons per day. At 1740 a
    chemistry technician calculated 62 gallons per day and telephoned the result to the control
    room. The result was neither logged nor mentioned to the oncoming crew at turnover. The
    night crew believed that leakage was stable. Hourly readings of the air ejector monitor were
    recorded without anyone noticing the upward trend, although the trend was plainly displayed
    on a dedicated recorder at eye level. An alarm at 0310 prompted another sample, which showed
    170 gallons per day, and the unit reached Mode 3 at 0555. Reviewers found that more than
    nine hours had been available for a decision requiring a few minutes. The station had
    tolerated informal reporting of chemistry results despite two earlier audit findings. Leak
    rate is now a mandatory turnover item, and chemistry delivers each result in writing to the
    shift manager.
  ratings:
    teamwork: {grade: 1, quote: "The result was neither logged nor mentioned to the oncoming crew at turnover"}
    attention: {grade: 2, quote: "Hourly readings of the air ejector monitor were recorded without anyone noticing the upward trend"}
    interface: {grade: 4, quote: "the trend was plainly displayed on a dedicated recorder at eye level"}
    available_time: {grade: 5, quote: "more than nine hours had been available for a decision requiring a few minutes"}
    organization: {grade: 2, quote: "The station had tolerated informal reporting of chemistry results despite two earlier audit findings"}
- id: SYN-005
  title: Feedwater controller masks a growing tube leak
  date: 2015-10-03
  text: >-
    At 1120, with Unit 3 at 100 percent power, a leak developed in steam generator D and grew to
    about 70 gpm over forty minutes. The digital feedwater system silently reduced flow to hold
    level and suppressed its own mismatch alarm, having classified the deviation as transmitter
    drift. Operators saw four normal levels and attributed increased charging to a letdown
    problem. Feedwater valve demand was visible only on a third-level display page. The steam
    line monitor alarmed at 1158, and the crew tripped the reactor at 1206. Interviews
    established that operators had received no instruction on the signal validation logic
    installed in the last outage. Once the leak was recognized, the tube leak procedure led the
    crew directly to isolation and cooldown, and tension in the control room was no greater than
    for an ordinary trip. The cause of the leak was axial cracking at a support plate. The alarm
    suppression was removed and valve demand was added to the overview display.
  ratings:
    automation: {grade: 1, quote: "The digital feedwater system silently reduced flow to hold level and suppressed its own mismatch alarm"}
    interface: {grade: 2, quote: "Feedwater valve demand was visible only on a third-level display page"}
    training: {grade: 2, quote: "operators had received no instruction on the signal validation logic installed in the last outage"}
    procedures: {grade: 4, quote: "the tube leak procedure led the crew directly to isolation and cooldown"}
    stress: {grade: 3, quote: "tension in the control room was no greater than for an ordinary trip"}
- id: SYN-006
  title: Local isolation of a stuck-open atmospheric relief valve delayed
  date: 2016-02-21
  text: >-
    Following a tube rupture and reactor trip from 87 percent power at 0436, the atmospheric
    relief valve on the affected generator opened and failed to reseat. An equipment operator
    was sent at 0449 to close the manual block valve. The valve room was at 128 degrees F,
    filled with steam, and too loud for radio use. He withdrew twice. The control room assumed
    the valve was shut and did not ask for confirmation, and began the cooldown with the release
    path still open. The twenty minutes allowed by the safety analysis left almost no margin for
    travel and forty turns of the handwheel. The operator said that fear of being scalded made
    it hard to think. His recent practice on the same valve allowed him to find it by touch, and
    it was closed at 0527. The release remained within regulatory limits. Plant B has installed
    a reach rod outside the room and a wired headset station beside it.
  ratings:
    environment: {grade: 1, quote: "The valve room was at 128 degrees F, filled with steam, and too loud for radio use"}
    teamwork: {grade: 2, quote: "The control room assumed the valve was shut and did not ask for confirmation"}
    available_time: {grade: 2, quote: "The twenty minutes allowed by the safety analysis left almost no margin for travel and forty turns of the handwheel"}
    stress: {grade: 2, quote: "The operator said that fear of being scalded made it hard to think"}
    training: {grade: 4, quote: "His recent practice on the same valve allowed him to find it by touch"}
- id: SYN-007
  title: Prompt response to a tube rupture at full power
  date: 2016-06-14
  text: >-
    This report is shared as an example of good performance. At 1332 Plant H, in Mode 1 at 100
    percent power, received a nitrogen-16 alarm on main steam line A. The reactor operator had
    already spotted a one percent drop in pressurizer level and was cross-checking charging
    flow. The overview screen showed radiation, level and feed flow side by side for each
    generator. The crew estimated the leak at 180 gpm, tripped the reactor at 1336 and initiated
    safety injection. Short briefs at every transition kept all members aware of the plan, and
    each challenge was answered. The generator was isolated at 1347 and break flow was stopped
    at 1409, with narrow range level at 71 percent. The crew had practiced a nearly identical
    scenario twice that quarter with detailed feedback. The event was a single fault with clear
    symptoms. Inspection found a fatigue crack in an unsupported U-bend. The failed tube and six
    similar tubes were stabilized and plugged.
  ratings:
    attention: {grade: 5, quote: "The reactor operator had already spotted a one percent drop in pressurizer level and was cross-checking charging flow"}
    interface: {grade: 4, quote: "The overview screen showed radiation, level and feed flow side by side for each generator"}
    teamwork: {grade: 5, quote: "Short briefs at every transition kept all members aware of the plan, and each challenge was answered"}
    training: {grade: 5, quote: "The crew had practiced a nearly identical scenario twice that quarter with detailed feedback"}
    complexity: {grade: 4, quote: "The event was a single fault with clear symptoms"}
- id: SYN-008
  title: Cooldown interrupted by automatic main steam isolation
  date: 2016-11-09
  text: >-
    Unit 1 was being cooled down in Mode 3 after a shutdown for a 25 gpm tube leak. At 2218 the
    crew blocked the low steam pressure signal and opened the condenser dumps further. At 2224
    all main steam isolation valves closed. The block had reset itself without annunciation when
    pressurizer pressure briefly rose above the permissive. Safety injection also actuated. The
    procedure incorrectly stated that the block would remain in effect until manually removed.
    For six minutes the crew pursued a steam line break that did not exist, because the
    unexpected actuation on top of the leak produced several competing explanations. Neither
    board operator had been taught the automatic reset feature. Enough time remained to resume
    the cooldown on the atmospheric valves of the intact generators, and the affected generator
    did not overfill. The cause was an error introduced in a procedure upgrade. The step was
    corrected and an alarm for loss of the block was approved.
  ratings:
    automation: {grade: 2, quote: "The block had reset itself without annunciation when pressurizer pressure briefly rose above the permissive"}
    procedures: {grade: 1, quote: "The procedure incorrectly stated that the block would remain in effect until manually removed"}
    complexity: {grade: 2, quote: "the unexpected actuation on top of the leak produced several competing explanations"}
    training: {grade: 2, quote: "Neither board operator had been taught the automatic reset feature"}
    available_time: {grade: 3, quote: "Enough time remained to resume the cooldown on the atmospheric valves of the intact generators"}
- id: SYN-009
  title: Steam line radiation alarm dismissed as spurious
  date: 2017-03-30
  text: >-
    At 0905, with Plant D at 100 percent power, the radiation monitor on steam line B went into
    alert. The operator acknowledged it and took no further action. The same window had alarmed
    falsely more than two hundred times that month. The crew remained absorbed in a turbine
    valve test and did not check any confirming indication for fifty minutes. At the time,
    fourteen test and maintenance personnel were crowded into the control room, talking over the
    alarms. A routine blowdown sample at 0955 showed activity, and leakage was subsequently
    calculated at 410 gallons per day. The unit was shut down by 1240. The alarm response
    procedure contained the usual instruction to confirm by sampling, but was not opened. The
    root cause was that station leaders had accepted nuisance alarms as normal and had cancelled
    the detector replacement to save cost. The detector was replaced, control room access was
    restricted, and standing alarms now receive a weekly management review.
  ratings:
    interface: {grade: 2, quote: "The same window had alarmed falsely more than two hundred times that month"}
    attention: {grade: 1, quote: "The crew remained absorbed in a turbine valve test and did not check any confirming indication for fifty minutes"}
    environment: {grade: 2, quote: "fourteen test and maintenance personnel were crowded into the control room, talking over the alarms"}
    procedures: {grade: 3, quote: "The alarm response procedure contained the usual instruction to confirm by sampling"}
    organization: {grade: 1, quote: "station leaders had accepted nuisance alarms as normal and had cancelled the detector replacement to save cost"}
- id: SYN-010
  title: Crew remains in the wrong procedure during a combined steam break and rupture
  date: 2017-07-19
  text: >-
    The scenario began at 75 percent power with a steam line break outside containment, followed
    two minutes later by a tube rupture in the same generator. The break tripped the reactor and
    steam line isolation removed flow from the radiation detectors. The break hid both the level
    rise and the radiation signal that normally identify a rupture. At 1018 the crew entered the
    loss of coolant procedure. The only transition to the rupture procedure depended on symptoms
    that were absent. The reactor operator twice remarked that containment was dry, but the
    supervisor dismissed the observation and held no crew brief. The crew fixed on a leaking
    pressurizer valve as the explanation and stopped looking for other evidence. Instructors
    ended the exercise at 1102 without a correct diagnosis. Voices were raised and the
    supervisor was visibly strained as the storage tank level fell. Three other Plant A crews
    had similar difficulty. A step to sample all generators was added to the procedure.
  ratings:
    complexity: {grade: 1, quote: "The break hid both the level rise and the radiation signal that normally identify a rupture"}
    procedures: {grade: 2, quote: "The only transition to the rupture procedure depended on symptoms that were absent"}
    teamwork: {grade: 2, quote: "the supervisor dismissed the observation and held no crew brief"}
    attention: {grade: 2, quote: "The crew fixed on a leaking pressurizer valve as the explanation and stopped looking for other evidence"}
    stress: {grade: 2, quote: "Voices were raised and the supervisor was visibly strained as the storage tank level fell"}
- id: SYN-011
  title: Auxiliary feedwater restarts to an isolated steam generator
  date: 2017-12-05
  text: >-
    On December 5, Unit 2 was tripped from 100 percent power because of a 120 gpm tube leak.
    Auxiliary feedwater to the affected generator was stopped at 0348. At 0402 a bus transfer
    momentarily interrupted control power, and the flow control valve reverted to automatic and
    drove fully open with no alarm. About 3,000 gallons were added over the next twelve minutes.
    The operator considered that generator finished and had dropped it from his scan. Narrow
    range level was already off scale high and the wide range recorder was on a back panel. The
    shift technical advisor discovered the flow at 0414. The added water left the crew barely
    enough time to depressurize before overfill. The crew quickly redistributed tasks and
    coordinated the depressurization well, ending break flow at 0426. The valve behavior was
    traced to a default setting in a replacement controller. All such controllers now retain
    their mode through a power interruption.
  ratings:
    automation: {grade: 1, quote: "the flow control valve reverted to automatic and drove fully open with no alarm"}
    attention: {grade: 2, quote: "The operator considered that generator finished and had dropped it from his scan"}
    interface: {grade: 2, quote: "Narrow range level was already off scale high and the wide range recorder was on a back panel"}
    available_time: {grade: 2, quote: "The added water left the crew barely enough time to depressurize before overfill"}
    teamwork: {grade: 4, quote: "The crew quickly redistributed tasks and coordinated the depressurization well"}
- id: SYN-012
  title: Tube leak during startup with an inexperienced crew
  date: 2018-04-22
  text: >-
    Plant E was in Mode 2 at 3 percent power following refueling when charging flow increased by
    30 gpm at 0127. The nitrogen-16 monitors, which are insensitive at low power, did not alarm.
    Manual feeding and changing temperature made the level and inventory trends hard to
    interpret. No one on the crew had ever practiced diagnosing a tube leak at low power, and
    the operators took the quiet monitors as proof that the tubes were intact. Outage scheduling
    had placed three newly licensed operators together on their sixth consecutive night. The
    procedure gave no warning that the monitors were unreliable below 20 percent power. A field
    survey of the blowdown lines identified generator C at 0219, and the reactor was shut down.
    Control room noise and lighting were normal throughout. The leak came from an improperly
    installed tube plug. A caution was added to the procedure and crew experience is now
    reviewed before each startup.
  ratings:
    complexity: {grade: 2, quote: "Manual feeding and changing temperature made the level and inventory trends hard to interpret"}
    training: {grade: 1, quote: "No one on the crew had ever practiced diagnosing a tube leak at low power"}
    organization: {grade: 2, quote: "Outage scheduling had placed three newly licensed operators together on their sixth consecutive night"}
    procedures: {grade: 2, quote: "The procedure gave no warning that the monitors were unreliable below 20 percent power"}
    environment: {grade: 3, quote: "Control room noise and lighting were normal"}
- id: SYN-013
  title: Loss of subcooling during depressurization
  date: 2018-09-11
  text: >-
    While responding to a rupture at Unit 4, the crew began depressurizing the reactor coolant
    system at 1521 with a pressurizer relief valve, normal spray being unavailable. The valve
    stayed open about ninety seconds too long. Subcooling was lost, a void formed in the vessel
    head, and pressurizer level went off scale high. The operator was watching only the pressure
    difference and missed the shrinking subcooling margin. The three stopping criteria were
    split across two pages in a nested logic statement. With the ruptured generator at 92
    percent and rising, the crew was short of time and hurried through the step without a
    preview. The operator reported a pounding heart and intense pressure to stop the leak. The
    safety parameter computer correctly detected the condition and prompted the crew, who shut
    the valve at 1525. Core cooling was maintained by safety injection. The criteria have been
    rewritten as a single table and placed on a card at the console.
  ratings:
    attention: {grade: 2, quote: "The operator was watching only the pressure difference and missed the shrinking subcooling margin"}
    procedures: {grade: 2, quote: "The three stopping criteria were split across two pages in a nested logic statement"}
    available_time: {grade: 2, quote: "the crew was short of time and hurried through the step without a preview"}
    stress: {grade: 2, quote: "The operator reported a pounding heart and intense pressure to stop the leak"}
    automation: {grade: 4, quote: "The safety parameter computer correctly detected the condition and prompted the crew"}
- id: SYN-014
  title: Lighting failure and alarm flood during a tube rupture
  date: 2019-01-17
  text: >-
    At 1953 Unit 1 tripped from full power on a tube rupture. A nonvital bus failed to transfer,
    taking with it normal control room lighting and ventilation. Operators read meters by
    flashlight while the room heated to 97 degrees F. More than six hundred alarms arrived
    without prioritization, burying the one radiation alarm that mattered. Separating the
    electrical symptoms from the coolant leak demanded several parallel lines of diagnosis. The
    ruptured generator was identified from its level at 2021, some fifteen minutes later than
    assumed in the analysis. Crew members described marked anxiety and difficulty remembering
    readings. Nevertheless, the supervisor kept communications disciplined and had each reading
    verified by a second operator. Safety injection was terminated at 2058 with no liquid
    release. The emergency lights had failed because their battery replacement program had been
    dropped in a budget review. The batteries were replaced, the program was reinstated, and an
    alarm reduction project was started.
  ratings:
    environment: {grade: 1, quote: "Operators read meters by flashlight while the room heated to 97 degrees F"}
    interface: {grade: 1, quote: "More than six hundred alarms arrived without prioritization, burying the one radiation alarm that mattered"}
    complexity: {grade: 2, quote: "Separating the electrical symptoms from the coolant leak demanded several parallel lines of diagnosis"}
    stress: {grade: 2, quote: "Crew members described marked anxiety and difficulty remembering readings"}
    teamwork: {grade: 4, quote: "the supervisor kept communications disciplined and had each reading verified by a second operator"}
    organization: {grade: 2, quote: "their battery replacement program had been dropped in a budget review"}
- id: SYN-015
  title: Nonconservative radiation monitor setpoints delay leak detection
  date: 2019-06-28
  text: >-
    A review of a June 24 shutdown at Plant G determined that tube leakage had exceeded the
    technical specification limit for nineteen hours before it was recognized. The unit had been
    at 100 percent power. The plant computer kept calculating a normal leak rate from an
    obsolete coolant activity value and marked the result as good. After a fuel defect was
    removed in the spring outage, coolant activity had fallen by a factor of thirty. No
    procedure required the conversion factor or alarm setpoints to be updated after refueling.
    Chemistry and engineering each believed that the other department owned the calculation. At
    1415 on June 24, an alert operator questioned a slight rise in raw count rate and requested
    a sample. The result was 240 gallons per day. The crew was calm and unhurried during the
    shutdown, which was completed at 1930. Ownership has been assigned to chemistry, and the
    factor is now verified weekly against a grab sample.
  ratings:
    automation: {grade: 2, quote: "The plant computer kept calculating a normal leak rate from an obsolete coolant activity value and marked the result as good"}
    procedures: {grade: 2, quote: "No procedure required the conversion factor or alarm setpoints to be updated after refueling"}
    organization: {grade: 2, quote: "Chemistry and engineering each believed that the other department owned the calculation"}
    attention: {grade: 4, quote: "an alert operator questioned a slight rise in raw count rate and requested a sample"}
    stress: {grade: 4, quote: "The crew was calm and unhurried during the shutdown"}
- id: SYN-016
  title: Time-critical action missed in simulator validation
  date: 2019-10-15
  text: >-
    Five crews at Plant J were timed on the design basis rupture, starting from 100 percent
    power at 0800 simulator time. The overfill analysis assumes that safety injection is
    terminated within 38 minutes. The crews took between 43 and 52 minutes, and the generator
    filled in four runs. Even an error-free run could not be completed within the time allowed,
    a consequence of a power uprate that had reduced the margin. Seventeen verification steps
    had accumulated ahead of the transition to the rupture procedure. Observers agreed that the
    operators knew the mitigation strategy thoroughly and that communications met normal station
    standards. Most supervisors could not say how close the generator was to overfill when
    asked. The uprate had been approved without consulting operations about action times. The
    condition was reported as unanalyzed. The verification steps were moved to an attachment
    performed in parallel, and all five crews later finished within 34 minutes.
  ratings:
    available_time: {grade: 1, quote: "Even an error-free run could not be completed within the time allowed"}
    procedures: {grade: 2, quote: "Seventeen verification steps had accumulated ahead of the transition to the rupture procedure"}
    training: {grade: 4, quote: "the operators knew the mitigation strategy thoroughly"}
    teamwork: {grade: 3, quote: "communications met normal station standards"}
    organization: {grade: 2, quote: "The uprate had been approved without consulting operations about action times"}
- id: SYN-017
  title: Steam supply to the turbine-driven pump left open from the ruptured generator
  date: 2020-02-08
  text: >-
    After a manual trip from 100 percent power at 1044, the Unit 2 crew dispatched an operator
    to isolate the steam supply from ruptured generator A to the turbine-driven auxiliary
    feedwater pump. Turbine noise and dim lighting in the pump room made speech and valve tags
    hard to make out. The operator heard "B" and closed that valve. He reported only that the
    valve was closed, and the control room did not ask which one. Neither valve has position
    indication on the main control board. Contaminated steam was exhausted to atmosphere for 47
    minutes, until a radiation protection technician measured elevated dose rates near the
    exhaust stack. The task itself was simple, involving one valve and no diagnosis, and there
    was ample time to verify it. The correct valve was closed at 1149. Offsite dose was a small
    fraction of the limit. Corrective actions include use of the phonetic alphabet, larger
    labels and improved room lighting.
  ratings:
    environment: {grade: 2, quote: "Turbine noise and dim lighting in the pump room made speech and valve tags hard to make out"}
    teamwork: {grade: 2, quote: "He reported only that the valve was closed, and the control room did not ask which one"}
    interface: {grade: 2, quote: "Neither valve has position indication on the main control board"}
    complexity: {grade: 4, quote: "The task itself was simple, involving one valve and no diagnosis"}
    available_time: {grade: 4, quote: "there was ample time to verify it"}
- id: SYN-018
  title: Computerized procedure advances on a failed level signal
  date: 2020-07-23
  text: >-
    In an evaluated simulator exercise at Plant K, a 350 gpm rupture was inserted at 1310 from
    full power, with one level channel on the affected generator frozen at 40 percent. The
    computerized procedure system read only the frozen channel and declared that no generator
    level was rising. It directed the crew past the rupture diagnosis. The operators followed
    the green check marks and stopped scanning the redundant meters, both of which were
    climbing. Training on the system had covered navigation but none of its failure modes.
    Because the supervisor worked silently at the screen, the board operators did not know which
    conclusions had been reached. The discrepancy was noticed at 1334 when a high level alarm
    came in. The room was quiet and free of distractions, and the crew then recovered using
    paper procedures. The software now compares redundant channels, and supervisors are required
    to read each automatically evaluated step aloud for confirmation.
  ratings:
    automation: {grade: 1, quote: "The computerized procedure system read only the frozen channel and declared that no generator level was rising"}
    attention: {grade: 2, quote: "The operators followed the green check marks and stopped scanning the redundant meters"}
    training: {grade: 2, quote: "Training on the system had covered navigation but none of its failure modes"}
    teamwork: {grade: 2, quote: "Because the supervisor worked silently at the screen, the board operators did not know which conclusions had been reached"}
    environment: {grade: 4, quote: "The room was quiet and free of distractions"}
- id: SYN-019
  title: Shutdown for a tube leak delayed during a grid emergency
  date: 2021-02-16
  text: >-
    Unit 1 was at 100 percent power during a severe winter storm when tube leakage passed the
    shutdown threshold at 0520. The grid operator had asked all stations to maintain output.
    Senior managers pressed the shift to keep generating and to resample until a lower result
    was obtained. The shift manager described the strain of choosing between blackouts and the
    leak as the worst of her career. Ice and subzero wind at the outdoor sample station slowed
    every measurement. While the results were being debated, no one was following the continuous
    monitor, which had tripled. The leakage procedure stated the shutdown criterion without
    ambiguity. At 0845 the leak increased to 45 gpm and the crew began a rapid shutdown,
    tripping the reactor at 0912. The generator was isolated without further difficulty. The
    station has reaffirmed in writing that the shift manager alone makes shutdown decisions, and
    the sample station has been enclosed and heated.
  ratings:
    organization: {grade: 1, quote: "Senior managers pressed the shift to keep generating and to resample until a lower result was obtained"}
    stress: {grade: 1, quote: "The shift manager described the strain of choosing between blackouts and the leak as the worst of her career"}
    environment: {grade: 2, quote: "Ice and subzero wind at the outdoor sample station slowed every measurement"}
    attention: {grade: 2, quote: "no one was following the continuous monitor, which had tripled"}
    procedures: {grade: 4, quote: "The leakage procedure stated the shutdown criterion without ambiguity"}
- id: SYN-020
  title: Safety injection terminated before criteria were met
  date: 2021-08-31
  text: >-
    At 0703, about forty minutes into a tube rupture from 92 percent power, the Plant L crew
    stopped both high head pumps. A pressurizer spray valve had stuck partly open and pressure
    was still falling. The stuck valve and the rupture together gave pressure and level trends
    that pointed in opposite directions. The spray valve indicator showed controller demand
    rather than actual position, so the valve appeared closed. The operators had been wrongly
    taught that recovering pressurizer level alone justified termination. Worry about
    overfilling the generator weighed heavily on the supervisor. Subcooling decreased to 8
    degrees F before the shift technical advisor called for reinitiation at 0711. The foldout
    page gave clear reinitiation criteria that supported a quick recovery. The reactor coolant
    pumps supplying spray were stopped and pressure stabilized. There was no fuel damage. The
    lesson plan was corrected, all crews were retrained, and stem-mounted position switches will
    be installed at the next refueling.
  ratings:
    complexity: {grade: 2, quote: "The stuck valve and the rupture together gave pressure and level trends that pointed in opposite directions"}
    interface: {grade: 2, quote: "The spray valve indicator showed controller demand rather than actual position"}
    training: {grade: 1, quote: "The operators had been wrongly taught that recovering pressurizer level alone justified termination"}
    stress: {grade: 2, quote: "Worry about overfilling the generator weighed heavily on the supervisor"}
    procedures: {grade: 4, quote: "The foldout page gave clear reinitiation criteria that supported a quick recovery"}
- id: SYN-021
  title: Fire alarm response diverts the crew from a tube leak
  date: 2022-03-09
  text: >-
    With Unit 3 at full power, a ventilation fan motor overheated at 1426 and two operators left
    to join the fire brigade. Acrid smoke drifted into the control room and the fire horn
    sounded continuously. An unrelated tube leak of about 50 gpm began at 1431. Automatic
    charging and makeup compensated for the loss without drawing attention to it. The one
    remaining board operator was wholly occupied with the fire panel and overlooked the off-gas
    alarm for eighteen minutes. Station staffing policy allowed brigade duty to strip the
    control room to its legal minimum. When the leak was recognized, the supervisor had to run
    fire, leak and rapid shutdown procedures concurrently. The leak was still growing, and
    little time was left to reduce load before charging capacity was exceeded. The reactor was
    tripped at 1504 and the generator isolated at 1519. Brigade duty has since been reassigned
    to personnel outside the control room complement.
  ratings:
    environment: {grade: 2, quote: "Acrid smoke drifted into the control room and the fire horn sounded continuously"}
    automation: {grade: 2, quote: "Automatic charging and makeup compensated for the loss without drawing attention to it"}
    attention: {grade: 1, quote: "The one remaining board operator was wholly occupied with the fire panel and overlooked the off-gas alarm for eighteen minutes"}
    organization: {grade: 2, quote: "Station staffing policy allowed brigade duty to strip the control room to its legal minimum"}
    complexity: {grade: 2, quote: "the supervisor had to run fire, leak and rapid shutdown procedures concurrently"}
    available_time: {grade: 2, quote: "little time was left to reduce load before charging capacity was exceeded"}
- id: SYN-022
  title: Controlled shutdown for a slowly increasing tube leak
  date: 2022-10-20
  text: >-
    Plant M identified leakage of 5 gallons per day in steam generator B on October 2, while at
    100 percent power. Management set a conservative shutdown limit in advance, added an
    operator to each shift and backed the crew's decision without question. Each crew rehearsed
    the shutdown and a possible rupture in the simulator that week. At 0930 on October 20 the
    rate reached 50 gallons per day and a load reduction began. The automatic leak rate
    calculation tracked the grab samples closely and flagged the change at once. The crew had
    many hours of margin for every action. One weakness was noted after entry into Mode 3 at
    1510: the cooldown procedure omitted the step for diverting contaminated condensate, and
    about 900 gallons reached the turbine building sump before an operator stopped the transfer.
    The water was retained and processed. Testing found wear at an antivibration bar. Four tubes
    were plugged and the missing step was added.
  ratings:
    organization: {grade: 5, quote: "Management set a conservative shutdown limit in advance, added an operator to each shift and backed the crew's decision without question"}
    training: {grade: 4, quote: "Each crew rehearsed the shutdown and a possible rupture in the simulator that week"}
    automation: {grade: 4, quote: "The automatic leak rate calculation tracked the grab samples closely and flagged the change at once"}
    available_time: {grade: 5, quote: "The crew had many hours of margin for every action"}
    procedures: {grade: 2, quote: "the cooldown procedure omitted the step for diverting contaminated condensate"}
- id: SYN-023
  title: Excessive cooldown after a steam dump mode transfer
  date: 2023-05-04
  text: >-
    Unit 2 had tripped from 100 percent power at 2306 following a rupture in generator D. At
    2331 the operator transferred the steam dumps to pressure control to begin the cooldown. The
    controller applied a stored demand and opened every dump valve, contrary to what the
    operator expected. High steam flow closed the main steam isolation valves, and the crew
    continued with the atmospheric valves. The simulator modeled a smooth transfer and had
    taught the wrong expectation. The upset used up most of the margin to overfill and the crew
    had to rush. Two operators then adjusted steam flow and auxiliary feedwater without telling
    each other, and temperature fell 35 degrees F below the target. Temperature indications were
    of standard design and readable from both positions. Break flow was stopped at 0004. An
    engineering evaluation found no effect on vessel integrity. The controller was modified to
    track actual demand and the simulator model was corrected to match the plant.
  ratings:
    automation: {grade: 2, quote: "The controller applied a stored demand and opened every dump valve, contrary to what the operator expected"}
    training: {grade: 2, quote: "The simulator modeled a smooth transfer and had taught the wrong expectation"}
    available_time: {grade: 2, quote: "The upset used up most of the margin to overfill and the crew had to rush"}
    teamwork: {grade: 2, quote: "Two operators then adjusted steam flow and auxiliary feedwater without telling each other"}
    interface: {grade: 3, quote: "Temperature indications were of standard design and readable from both positions"}
- id: SYN-024
  title: Backflow dilution unrecognized during post-rupture cooldown
  date: 2023-11-27
  text: >-
    Six hours after a tube rupture, Plant N was in Mode 3 and cooling the affected generator by
    backfill into the reactor coolant system. No reactor coolant pump was running. At 1840 a
    sample showed boron concentration 140 ppm below the expected value. Simulator exercises
    always ended at safety injection termination, so the crew had never practiced this phase.
    The backfill procedure called for periodic sampling but specified no interval. The technical
    support center had predicted the dilution and did not pass its estimate to the control room.
    Mixing in the stagnant loop had to be inferred from several indirect and delayed
    measurements. The operators felt composed, regarding the emergency as over, and working
    conditions in the control room were ordinary. Backfill was stopped at 1846 and boration
    begun. Shutdown margin remained above the required value. The procedure now requires samples
    every thirty minutes, and a dedicated communicator links the support center with the crew.
  ratings:
    training: {grade: 2, quote: "Simulator exercises always ended at safety injection termination, so the crew had never practiced this phase"}
    procedures: {grade: 2, quote: "The backfill procedure called for periodic sampling but specified no interval"}
    teamwork: {grade: 2, quote: "The technical support center had predicted the dilution and did not pass its estimate to the control room"}
    complexity: {grade: 2, quote: "Mixing in the stagnant loop had to be inferred from several indirect and delayed measurements"}
    stress: {grade: 4, quote: "The operators felt composed, regarding the emergency as over"}
    environment: {grade: 3, quote: "working conditions in the control room were ordinary"}
