"""Games whose rules run in another process: a JavaScript module, or an engine in any language."""
