"""From the sources to what is published: notebooks, the release, the site and the slides."""
