"""What runs as the command's parent. It starts as the package `inside`, and imports nothing else of Sekisho's."""
