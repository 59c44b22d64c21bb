"""An evaluation in words, as a page, as JSON and as a model card."""
