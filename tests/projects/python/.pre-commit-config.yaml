repos:
  - repo: local
    hooks:
      - id: end-of-file-fixer
        name: end files with one newline
        entry: end-of-file-fixer
        language: system
        types: [text]
      - id: debug-statements
        name: leave no debugger calls
        entry: debug-statement-hook
        language: system
        types: [python]
