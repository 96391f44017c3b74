# Scores on a Dask cluster. It needs the extra `[dask]`, on this machine and on the workers.

name: dask
# The address of a running scheduler, as in tcp://HOST:8786. With null, a cluster is started on this machine.
address: null
# The most workers to use. With null, all are used, and a cluster on this machine has one for each core.
workers: null
# How many items a worker is given at a time. A killed worker loses at most that much work.
partition: 100
