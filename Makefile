.PHONY: test lint interop interop-tools bench generate

TOOLS := $(CURDIR)/.tools

# Unit, property, CLI and end-to-end tests. Needs Go and Postgres's binaries.
test:
	go test ./...
