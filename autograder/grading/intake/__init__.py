"""From a platform's download to one rebuilt notebook for each student and lab."""
