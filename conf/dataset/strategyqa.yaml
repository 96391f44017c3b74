# The benchmark, made from StrategyQA (Geva et al. 2021, MIT).

name: strategyqa
# Set this to your own copy to skip the download. DVC needs some file to watch, so until then it names the
# file that pins the download.
path: conf/dataset/strategyqa.yaml
# The address from which the file is downloaded.
url: https://raw.githubusercontent.com/eladsegal/strategyqa/1ba1e97452e189569357876f2854b01357ffbe37/data/strategyqa/train.json
# The checksum that the downloaded file must have.
sha256: 0f72560b8a6fad3db847d2f1a7524fb087297843bb45a8d3245ffd68cbe0de12
# How many of the 2,061 questions to use, from the first on. With null, all are used.
questions: 20
# The seed that chooses the wording of the answers and the errors that are planted in them.
seed: 0
# With true, the answers state the facts in other words than their chunks do.
reword: false
