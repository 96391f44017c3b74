# Scores in this process.

name: inline
