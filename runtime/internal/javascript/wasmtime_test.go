//go:build wasmtime

package javascript_test

// With the tag, every test in this package runs on wasmtime, and must find the same fuel.
const engineUnderTest = "wasmtime"
