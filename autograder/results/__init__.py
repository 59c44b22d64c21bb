"""The one account of every mark, and all that is written from it."""
