"""From a file as someone saved it to clean columns, or to a message that names the cause."""
