# The answers are already in the dataset. The other generators add to these keys.
name: none
model: null  # these three are recorded with the samples
temperature: null
top_k: null
deps: []  # the files and folders of your system: the pipeline freezes again when one changes
version: null  # change it to freeze again when something out of sight did, such as an index
