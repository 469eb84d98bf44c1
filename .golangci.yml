version: "2"
linters:
  enable: [bodyclose, errorlint, misspell, nolintlint, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: ["(*database/sql.Rows).Close"]
  exclusions:
    generated: lax
    paths: [node_modules]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
