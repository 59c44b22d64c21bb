"""One module per `autograder` command. See `labkit.cli.dispatch`."""
