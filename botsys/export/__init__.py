"""Bots for other runtimes: JavaScript, ONNX and scikit-learn."""
