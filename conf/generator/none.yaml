# The answers are already in the dataset.
name: none
model: null  # what wrote them, if you know: it is recorded with the samples
temperature: null
top_k: null
