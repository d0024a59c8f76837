name: low_power
reference: A synthetic manual
synthetic: yes
table: Table 1
nominal: 0.002
factors:
  stress: {nominal: 1, high: 5}
  time: {ample: 0.1, enough: 1, short: 10}
