# StrategyQA (Geva et al. 2021, MIT).
name: strategyqa
# Set this to your own copy to skip the download. DVC needs some file to watch, so until then it
# names the file that pins the download.
path: conf/dataset/strategyqa.yaml
url: https://raw.githubusercontent.com/eladsegal/strategyqa/1ba1e97452e189569357876f2854b01357ffbe37/data/strategyqa/train.json
sha256: 0f72560b8a6fad3db847d2f1a7524fb087297843bb45a8d3245ffd68cbe0de12
questions: 20  # the first so many, of 2,061; null for all
seed: 0
reword: false  # true has the answers state the facts in other words than their chunks
