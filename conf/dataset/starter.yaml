# The benchmark, made from 20 model-written questions in StrategyQA's format. It needs no download.

name: starter
# The file that holds the questions.
path: conf/dataset/starter.json
# How many questions to use, from the first on. Each gets five answers.
questions: 20
# The seed that chooses the wording of the answers and the errors that are planted in them.
seed: 0
# With true, the answers state the facts in other words than their chunks do.
reword: false
