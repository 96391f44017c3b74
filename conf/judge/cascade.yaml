# The local judge goes first, and an LLM takes what it doubts or cannot judge.

defaults:
  - openai
  - _self_

name: cascade
# The most requests to send to the LLM, as a share of those that it would take to judge everything alone.
share: 0.35
# How many items, chosen at random, go to the LLM so that its verdict on the whole run can be estimated. They
# use up to half of the share.
sample: 30
