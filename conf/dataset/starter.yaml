# 20 model-written questions in StrategyQA's format. Needs no download.
name: starter
path: conf/dataset/starter.json
questions: 20
seed: 0
reword: false  # true has the answers state the facts in other words than their chunks
