# Small trained encoders on this machine. No key.
name: local
replicate: 0
profile: null  # a file that `ragtriage fit` wrote
