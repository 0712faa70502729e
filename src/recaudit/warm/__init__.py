"""Start local jobs from a process that has the libraries imported, since importing takes longer than most jobs do.

Snakemake still starts a command for each job. That is `client.py`, which hands the job to a fork of `server.py` and
waits for it. Wherever there is no server, as on a cluster, the client becomes the job itself.
"""
