"""Run a student's code apart from the grader, and mark it.

`runner` (in the grader) talks to a `server`, which preloads the libraries and starts one `worker`
for each run. The worker confines itself, runs what `plan` chooses and writes lines of JSON.
"""
