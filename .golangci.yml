version: "2"
run:
  build-tags: [interop, bench, wasmtime]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nolintlint, revive, unconvert]
  settings:
    misspell:
      ignore-rules: [artifact]
    nolintlint:
      require-explanation: true
      require-specific: true
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (*github.com/coder/websocket.Conn).CloseNow]
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,*testing.B,testing.TB" }]
        - name: early-return
        - name: error-naming
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: var-naming
    # tools/layout has what each package may import from this module.
    depguard:
      rules:
        guest:
          files: ["**/cartridge/guest/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/rung-ladder/rung/cartridge/guest]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Machinery under internal/ is documented where a comment has something to add.
      - { path: "(^|/)internal/", linters: [revive], text: "^exported:" }
      # It cannot follow a response through a function that checks its error.
      - { linters: [bodyclose], source: "must\\(http\\." }
      # In the executor, a conversion of a product stops the compiler from fusing it with a sum.
      - { linters: [unconvert], path: runtime/internal/graph/ }
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/rung-ladder/rung]
