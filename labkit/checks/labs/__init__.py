"""What only one lab's checks need: its own readers and stand-ins, in a module named after it.

They are here, and not beside the lab's cases, because students need them and receive only `labkit`.
So nothing here may hold a model answer or a hidden case.
"""
