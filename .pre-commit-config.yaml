# The tools come from the environment, with the `lint` extra, so they are the ones that CI runs.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix
        language: system
        types_or: [python, pyi]
      - id: ruff-format
        name: ruff format
        entry: ruff format
        language: system
        types_or: [python, pyi]
      - id: lint-imports
        name: imports point one way
        entry: lint-imports --no-cache
        language: system
        files: ^src/
        pass_filenames: false
