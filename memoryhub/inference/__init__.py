"""Models: local ones on onnxruntime, and an optional endpoint. Plain Python."""
