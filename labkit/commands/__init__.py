"""One module per `labkit` command. See `labkit.cli.dispatch`."""
