package userfile

import "bytes"

// A Kind is what a file seems to be, in words for an error message.
type Kind string

// The kinds that a caller may have advice for.
const (
	Unknown  Kind = "a file of another kind"
	JSONText Kind = "JSON"
	Zip      Kind = "a zip archive"
	Gzip     Kind = "a gzip archive"
)

// Identify recognises what people give in place of a model or a program.
func Identify(file []byte) Kind {
	text := bytes.TrimLeft(file, "\ufeff \t\r\n")
	starts := func(prefix string) bool { return bytes.HasPrefix(file, []byte(prefix)) }
	reads := func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
	switch {
	case len(text) == 0:
		return "an empty file"
	case starts("\x00asm\x01\x00\x00\x00"):
		return "a core WebAssembly module"
	case starts("\x00asm\x0d\x00\x01\x00"):
		return "a WebAssembly component"
	case starts("\x00asm"):
		return "WebAssembly of an unknown version"
	case starts("\x7fELF"), starts("MZ"), starts("\xcf\xfa\xed\xfe"):
		return "a native executable"
	case starts("PK\x03\x04"):
		return Zip
	case starts("\x1f\x8b"):
		return Gzip
	case starts("Rar!"):
		return "a RAR archive"
	case starts("7z\xbc\xaf"):
		return "a 7-Zip archive"
	case reads("version https://git-lfs"):
		return "a Git LFS pointer (run `git lfs pull`)"
	case reads("(module"), reads("(component"):
		return "WebAssembly's text format"
	case reads("{"):
		return JSONText
	case reads("<"):
		return "HTML or XML (perhaps a web page saved in place of the file)"
	}
	return Unknown
}
