//go:build !wasmtime

package sandbox_test

const engineUnderTest = "wazero"
