# Small trained encoders on this machine. No key.
name: local
replicate: 0
