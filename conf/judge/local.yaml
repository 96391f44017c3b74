# Small trained models that run on this machine. They need no key.

name: local
# Give a new number to have everything judged again, independently of the verdicts in the cache.
replicate: 0
# The path of a profile that `ragtriage fit` wrote from your labels. With null, the judge is used as shipped.
profile: null
