package component

import "github.com/rung-ladder/rung/runtime/internal/wasm"

// Wrap returns the component of an import-free module that needs no initialising.
func Wrap(m *wasm.Module) ([]byte, error) {
	b := Conventional(m)
	if err := b.Check(m); err != nil {
		return nil, err
	}
	out := append(wasm.Code(preamble), sectionCoreModule).Sized(m.Encode())
	section := func(id byte, items ...wasm.Code) {
		body := wasm.Code{}.U32(uint32(len(items)))
		for _, item := range items {
			body = append(body, item...)
		}
		out = append(out, id).Sized(body)
	}
	alias := func(s sort, name string) wasm.Code { return wasm.Code{0, byte(s), aliasCoreExport, 0}.Name(name) }
	export := func(c wasm.Code, name string, s sort, index byte) wasm.Code {
		return append(append(c, 0).Name(name), byte(s), index)
	}

	section(sectionCoreInstance, wasm.Code{instantiate, 0, 0})

	const errorClass, pluginError, result, invoke = 0, 1, 2, 3
	section(sectionType,
		wasm.Code{typeEnum, 2}.Name("caller-input").Name("internal"),
		wasm.Code{typeRecord, 3}.Name("code").U32(typeString).Name("class").U32(errorClass).Name("message").U32(typeString),
		wasm.Code{typeResult, 1, typeString, 1, pluginError},
		wasm.Code{typeFunc, 2}.Name("function").U32(typeString).Name("input").U32(typeString).U32(0).U32(result),
	)

	aliases := []wasm.Code{alias(sortCoreMemory, b.Memory), alias(sortCoreFunc, b.Invoke), alias(sortCoreFunc, b.Realloc)}
	lift := wasm.Code{0, 0, 0, 3, optionUTF8, optionMemory, 0, optionRealloc, 1}
	if b.PostReturn != "" {
		const optionCount = 3
		aliases = append(aliases, alias(sortCoreFunc, b.PostReturn))
		lift = append(lift, optionPostReturn, 2)
		lift[optionCount]++
	}
	section(sectionAlias, aliases...)
	section(sectionCanon, append(lift, invoke))

	instance := export(wasm.Code{inlineExports, 3}, "error-class", sortType, errorClass)
	instance = export(instance, "plugin-error", sortType, pluginError)
	section(sectionInstance, export(instance, "invoke", sortFunc, 0))
	section(sectionExport, append(export(nil, Interface, sortInstance, 0), 0))
	return out, nil
}
