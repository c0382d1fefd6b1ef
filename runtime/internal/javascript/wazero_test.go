//go:build !wasmtime

package javascript_test

const engineUnderTest = "wazero"
