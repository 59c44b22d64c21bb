# The hooks use the pinned ruff of requirements/dev.txt. See CONTRIBUTING.md.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: python start.py dev ruff check --fix --force-exclude
        language: python
        types: [python]
        require_serial: true
      - id: ruff-format
        name: ruff format
        entry: python start.py dev ruff format --force-exclude
        language: python
        types: [python]
        require_serial: true
