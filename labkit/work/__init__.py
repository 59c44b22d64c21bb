"""A student's own copy of a lab: what is open in it, where it is saved, and how to update it."""
