"""The code under the evobook notebooks."""
