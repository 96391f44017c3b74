# No system is run, because the answers are already in the dataset. Every other generator has these settings
# too.

name: none
# The name of your system's model. It is recorded with the answers, and passed to a system that takes it.
model: null
# Your system's temperature. It is recorded and passed on in the same way.
temperature: null
# How many chunks your system retrieves. It is recorded and passed on in the same way.
top_k: null
# The files and folders of your system. The pipeline and a sweep ask the system again when one of them
# changes.
deps: []
# Any text. Change it to ask the system again after a change that no file shows, such as a new remote index.
version: null
