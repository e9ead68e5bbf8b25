"""The commands. They import the product only when run, so that `--help` is quick."""
