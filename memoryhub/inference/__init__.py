"""Local models on onnxruntime. Plain Python. Import the modules that you need: some are slow to load."""
