"""Each lab's cases, hints and known mistakes, in a module or a folder named after the lab."""
