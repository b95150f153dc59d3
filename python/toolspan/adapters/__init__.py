"""A toolset as the tools of an agent framework. Each module needs the extra of the same name."""
