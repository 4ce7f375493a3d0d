"""What runs as the commands' parent. It starts as the package `inside`, and imports nothing else of Sekisho's."""
