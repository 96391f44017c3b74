# The local judge goes first, and an LLM takes what it doubts or cannot judge.
# The LLM has the keys of judge=openai.
defaults:
  - openai
  - _self_

name: cascade
share: 0.35  # the most that it sends, of the requests that the LLM alone would take
sample: 30  # items drawn at random for the LLM, within half of that share
