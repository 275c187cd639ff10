"""The features that the published pipelines prescribe."""
