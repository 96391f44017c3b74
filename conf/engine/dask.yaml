# On a Dask cluster. Needs the extra [dask], here and on the workers.
name: dask
address: null  # a scheduler's, as in tcp://HOST:8786; null starts a cluster on this machine
workers: null  # the most to use; null: all, and for a local cluster one for each core
partition: 100  # items; a killed worker loses at most one partition
