from .benchmarking import benchmark as benchmark
from .classifier import Classifier as Classifier
from .classifier import classify as classify
from .results import Benchmark as Benchmark
