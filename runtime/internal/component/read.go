package component

import (
	"bytes"
	"fmt"

	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// Limits on a component. A toolchain writes a tenth as much.
const (
	maxItems     = 256 // in a list, or in an index space
	maxInstances = 8
)

// The forms of an instance, and the targets of an alias.
const (
	instantiate, inlineExports   = 0, 1
	aliasExport, aliasCoreExport = 0, 1
)

// Read returns the core module that does a plugin's work, and its binding.
func Read(binary []byte) (*wasm.Module, Binding, error) {
	if !bytes.HasPrefix(binary, []byte(preamble)) {
		return nil, Binding{}, fmt.Errorf("this is %s, not a WebAssembly component", userfile.Identify(binary))
	}
	top := &scope{}
	if err := top.evaluate(binary); err != nil {
		return nil, Binding{}, err
	}
	functions, _ := top.exports[Interface].(instance)
	invoke, ok := functions["invoke"].(*lifted)
	switch {
	case !ok || top.guest == nil:
		return nil, Binding{}, unlinkable("the component does not export invoke in %s", Interface)
	case invoke.typ != invokeType:
		return nil, Binding{}, unlinkable("invoke is %s; it must be %s", invoke.typ, invokeType)
	}
	invoke.Initialize = top.initialize
	if err := invoke.Check(top.guest); err != nil {
		return nil, Binding{}, LinkError{err}
	}
	return top.guest, invoke.Binding, nil
}

// What the index spaces hold, beside a [spelling] and a *wasm.Module.
type (
	instance      map[string]any // of a component, or of core exports listed inline
	guestInstance struct{}       // the one instance of the module that does the work
	guestExport   string
	shim          []byte // a nested component, which can only rename what it is given
	lifted        struct {
		Binding
		typ spelling
	}
)

// scope is the state of one component as its sections are read in order.
type scope struct {
	spaces    map[sort][]any
	exports   instance
	arguments instance // nil at the top level
	refusal   error

	guest      *wasm.Module
	initialize []string
}

func (s *scope) evaluate(binary []byte) error {
	s.spaces, s.exports = map[sort][]any{}, instance{}
	r := wasm.NewReader(binary)
	if string(r.Bytes(uint32(len(preamble)))) != preamble {
		r.Fail("a nested component has the wrong preamble")
	}
	for r.More() {
		id := r.Byte()
		r.Sized(func(r *wasm.Reader) { s.section(id, r) })
	}
	if s.refusal != nil {
		return s.refusal
	}
	return r.Err()
}

func (s *scope) refuse(r *wasm.Reader, format string, args ...any) {
	if r.Err() == nil {
		s.refusal = unlinkable("the component is not a plugin: "+format, args...)
		r.Fail("refused")
	}
}

func (s *scope) section(id byte, r *wasm.Reader) {
	each := func(read func(*wasm.Reader)) { r.Each("items in a section", maxItems, func() { read(r) }) }
	nested := s.arguments != nil
	switch {
	case id == sectionCustom, id == sectionCoreType, id == sectionType && nested:
		r.Rest()
	case id == sectionImport:
		each(s.readImport)
	case id == sectionExport:
		each(s.readExport)
	case nested:
		s.refuse(r, "a nested component has section %d", id)
	case id == sectionCoreModule:
		m, err := wasm.Decode(r.Rest())
		if err != nil {
			s.refusal = fmt.Errorf("core module %d: %w", len(s.spaces[sortCoreModule]), err)
			r.Fail("refused")
		}
		s.add(r, sortCoreModule, m)
	case id == sectionComponent:
		s.add(r, sortComponent, shim(r.Rest()))
	case id == sectionCoreInstance:
		each(s.readCoreInstance)
	case id == sectionInstance:
		each(s.readInstance)
	case id == sectionAlias:
		each(s.readAlias)
	case id == sectionType:
		each(func(r *wasm.Reader) { s.add(r, sortType, s.definedType(r)) })
	case id == sectionCanon:
		each(s.readLift)
	default:
		s.refuse(r, "it has section %d", id)
	}
}

func (s *scope) add(r *wasm.Reader, to sort, item any) {
	most := maxItems
	if to == sortInstance || to == sortCoreInstance || to == sortCoreModule {
		most = maxInstances
	}
	if s.spaces[to] = append(s.spaces[to], item); len(s.spaces[to]) > most {
		r.Fail("more than %d items of sort %#x", most, byte(to))
	}
}

func (s *scope) at(r *wasm.Reader, in sort, index uint32) any {
	if in == sortType && s.arguments != nil {
		return nil // a shim's types are not read
	}
	if uint64(index) >= uint64(len(s.spaces[in])) {
		r.Fail("there is no item %d of sort %#x", index, byte(in))
		return nil
	}
	return s.spaces[in][index]
}

func readSort(r *wasm.Reader) sort {
	if first := r.Byte(); first != 0 {
		return 0x100 | sort(first)
	}
	return readCoreSort(r)
}

func readCoreSort(r *wasm.Reader) sort { return sort(r.Byte()) }

// externName reads the name of an import or an export.
func externName(r *wasm.Reader) string {
	if form := r.Byte(); form > 1 {
		r.Fail("a name has form %#x", form)
	}
	return r.Name()
}

// externType skips the description of an import or an export, and returns its sort.
func externType(r *wasm.Reader) sort {
	s := readSort(r)
	if s != sortType || r.Byte() == 0 {
		r.U32()
	}
	return s
}

func (s *scope) readImport(r *wasm.Reader) {
	name := externName(r)
	item, given := s.arguments[name]
	if !given {
		s.refuse(r, "it imports %.80q, and a plugin may import nothing", name)
	}
	s.add(r, externType(r), item)
}

func (s *scope) readExport(r *wasm.Reader) {
	name, of := externName(r), readSort(r)
	s.exports[name] = s.at(r, of, r.U32())
	if r.Byte() != 0 {
		externType(r)
	}
	s.add(r, of, s.exports[name])
}

func (s *scope) readAlias(r *wasm.Reader) {
	of, from := readSort(r), sortInstance
	switch r.Byte() {
	case aliasExport:
	case aliasCoreExport:
		from = sortCoreInstance
	default:
		s.refuse(r, "it has an outer alias")
	}
	source, name := s.at(r, from, r.U32()), r.Name()
	s.add(r, of, member(source, name))
}

func member(source any, name string) any {
	if _, ok := source.(guestInstance); ok {
		return guestExport(name)
	}
	items, _ := source.(instance)
	return items[name]
}

// named reads a list of items, each under a name and a sort.
func (s *scope) named(r *wasm.Reader, name func(*wasm.Reader) string, sortOf func(*wasm.Reader) sort) instance {
	items := instance{}
	r.Each("named items", maxItems, func() {
		key, of := name(r), sortOf(r)
		items[key] = s.at(r, of, r.U32())
	})
	return items
}

func (s *scope) readInstance(r *wasm.Reader) {
	if r.Byte() != instantiate {
		s.add(r, sortInstance, s.named(r, externName, readSort))
		return
	}
	binary, _ := s.at(r, sortComponent, r.U32()).(shim)
	inner := &scope{arguments: s.named(r, (*wasm.Reader).Name, readSort)}
	if err := inner.evaluate(binary); err != nil {
		s.refuse(r, "a nested component: %v", err)
	}
	s.add(r, sortInstance, inner.exports)
}

func (s *scope) readCoreInstance(r *wasm.Reader) {
	named := func() instance { return s.named(r, (*wasm.Reader).Name, readCoreSort) }
	if r.Byte() != instantiate {
		s.add(r, sortCoreInstance, named())
		return
	}
	m, _ := s.at(r, sortCoreModule, r.U32()).(*wasm.Module)
	arguments := named()
	switch {
	case m == nil:
		r.Fail("an instance has no module")
	case s.guest == nil && len(m.Imports) > 0:
		s.refuse(r, "its module imports %v, and a plugin may import nothing", m.Imports[0])
	case s.guest == nil:
		s.guest = m
		s.add(r, sortCoreInstance, guestInstance{})
	default:
		s.readStarter(r, m, arguments)
		s.add(r, sortCoreInstance, instance{})
	}
}

// readStarter accepts a further module only if all that it does is to call
// the guest's exports when it starts, which is how _initialize gets called.
func (s *scope) readStarter(r *wasm.Reader, m *wasm.Module, arguments instance) {
	const other = "it runs more than one core module"
	if m.Start == nil {
		s.refuse(r, other)
		return
	}
	body := wasm.Code{}.Op(wasm.Call, *m.Start)
	if own := int(*m.Start) - len(m.Imports); own >= 0 {
		body = m.Funcs[own].Body
	}
	for in := range body.All() {
		if in.Op == wasm.End {
			return
		}
		if in.Op != wasm.Call || int(in.Index) >= len(m.Imports) || len(s.initialize) == maxInstances {
			s.refuse(r, other)
			return
		}
		imported := m.Imports[in.Index]
		name, _ := member(arguments[imported.Module], imported.Name).(guestExport)
		s.initialize = append(s.initialize, string(name))
	}
}

func (s *scope) readLift(r *wasm.Reader) {
	if string(r.Bytes(2)) != "\x00\x00" {
		s.refuse(r, "it has a canonical function other than a lift")
	}
	export := func(of sort) string {
		name, _ := s.at(r, of, r.U32()).(guestExport)
		return string(name)
	}
	f := &lifted{Binding: Binding{Invoke: export(sortCoreFunc)}}
	r.Each("options", maxItems, func() {
		switch option := r.Byte(); option {
		case optionUTF8:
		case optionMemory:
			f.Memory = export(sortCoreMemory)
		case optionRealloc:
			f.Realloc = export(sortCoreFunc)
		case optionPostReturn:
			f.PostReturn = export(sortCoreFunc)
		default:
			s.refuse(r, "it lifts a function with option %d; calls must be synchronous and strings UTF-8", option)
		}
	})
	f.typ, _ = s.at(r, sortType, r.U32()).(spelling)
	s.add(r, sortFunc, f)
}
