"""What the course is: the labs, and the master copy of each."""
