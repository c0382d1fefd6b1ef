package javascript

import (
	"slices"
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// natives are the imports, and the exports of the engine, that glue/native.js may call.
// In a signature, i and I are numbers of 32 and 64 bits, and v is a value as it is.
var natives = []struct{ name, signature string }{
	{"fuel_left", ":I"},
	{"bank_left", ":I"},
	{"throw", "ii:"},
	{"fd_read", "iiii:i"},
	{"fd_write", "iiii:i"},
	{"qjs_new_string", "ii:v"},
	{"qjs_get_string_len", "vi:i"},
	{"qjs_free_cstring", "i:"},
	{"qjs_get_array_buffer", "vi:i"},
	{"qjs_execute_pending_job", ":i"},
	{"attempt", "vi:v"},
	{"drop_jobs", ":"},
	{"qjs_get_exception", ":v"},
	{"qjs_eval", "iiii:v"},
	{"qjs_compile", "iiiiii:i"},
	{"qjs_promise_state", "v:i"},
	{"qjs_promise_result", "v:v"},
	{"qjs_get_context_ptr", ":i"},
	{"qjs_set_module_loader", "i:"},
	{"qjs_set_promise_rejection_handler", "i:"},
	{"set_hook", "v:"},
	{"set_polls_address", "i:"},
	{"memcpy", "iii:i"},
	{"strdup", "i:i"},
	{"strlen", "i:i"},
	{"malloc", "i:i"},
	{"args_sizes_get", "ii:i"},
	{"args_get", "ii:i"},
	{"path_open", "iiiiiIIii:i"},
	{"fd_filestat_get", "ii:i"},
	{"fd_readdir", "iiiIi:i"},
	{"fd_close", "i:i"},
	{"poll_oneoff", "iiii:i"},
	{"random_get", "ii:i"},
	{"proc_exit", "i:"},
}

// The questions that the engine has for the hook, as glue/play.js lists them.
const (
	hookRun = iota
	hookResolve
	hookLoad
	hookRejection
	hookOverrun
)

const (
	i64FromF64 wasm.Opcode = 0xfc06 // saturating
	f64FromI32 wasm.Opcode = 0xb7
	f64FromI64 wasm.Opcode = 0xb9
)

// hostFunction is the body that stands in for an import of the engine.
func (q *interpreter) hostFunction(i wasm.Import) expression {
	switch i.Name {
	case "host_call":
		return q.callNative()
	case "host_interrupt":
		return q.shouldStop()
	case "host_get_timezone_offset":
		return number(0)
	case "host_module_normalize":
		return q.ask(hookResolve, q.toValue('i', local(0)), q.toValue('i', local(1)))
	case "host_module_load":
		return q.ask(hookLoad, q.toValue('i', local(0)), q.toValue('i', local(1)))
	case "host_promise_rejection":
		return join(q.Free(local(0)), q.ask(hookRejection, local(1), q.toValue('i', local(2))).Op(wasm.Drop))
	}
	var arguments expression
	for param := range q.Types[i.Type].Params {
		arguments = join(arguments, local(uint32(param)))
	}
	return q.callByName(i.Name, arguments)
}

// ask calls the hook with values, which it frees. It leaves the number that the
// hook returns, or 0 if that throws. It keeps the values on the operand stack, since the hook may ask again.
func (q *interpreter) ask(question int, values ...expression) (code expression) {
	values = append([]expression{q.toValue('i', number(question))}, values...)
	var toFree, frees expression
	for i, value := range values {
		code = join(code, store(atArguments+4*i, value))
		toFree, frees = join(toFree, load(atArguments+4*i)), join(frees, q.Free(nil))
	}
	return join(code, toFree,
		store(atArguments, q.Call("qjs_call", load(atHook), load(atUndefined), number(len(values)), number(atArguments))),
		frees,
		q.Call("qjs_is_exception", load(atArguments)).Op(wasm.If, uint32(wasm.I32)),
		number(0).Op(wasm.Else), q.fromValue('i', load(atArguments)).Op(wasm.End),
		q.Free(load(atArguments)))
}

// callNative calls the native whose place is its first argument, on the rest.
func (q *interpreter) callNative() (code expression) {
	const place, count, list = 0, 3, 4 // The first parameter is not needed, and holds the place.
	argument := func(i int) expression { return local(list).Op(wasm.I32Load, 2, uint32(4*i)) }
	code = q.fromValue('i', argument(0)).Op(wasm.LocalSet, place)
	for n, native := range natives {
		params, result, _ := strings.Cut(native.signature, ":")
		var arguments []expression
		for i := range len(params) {
			arguments = append(arguments, q.fromValue(params[i], argument(i+1)))
		}
		call := q.callByName(native.name, arguments...)
		if result == "" {
			call = join(call, q.Call("qjs_get_undefined"))
		} else {
			call = q.toValue(result[0], call)
		}
		code = join(code, join(local(place), number(n)).Op(wasm.I32Eq).Op(wasm.If, wasm.Void),
			trapIf(join(local(count), number(1+len(params))).Op(wasm.I32Sub)), call.Op(wasm.Return).Op(wasm.End))
	}
	return code.Op(wasm.Unreachable)
}

func (q *interpreter) callByName(name string, arguments ...expression) expression {
	switch name {
	case "attempt":
		return q.attempt(arguments[0], arguments[1])
	case "set_polls_address":
		return store(atPollsAddress, arguments[0])
	case "drop_jobs":
		return q.dropJobs()
	case "set_hook":
		return store(atHook, q.Call("qjs_dup_value", arguments...))
	}
	if place := slices.IndexFunc(q.offered, func(i engine.Import) bool { return i.Name == name }); place >= 0 {
		return join(arguments...).Op(wasm.Call, uint32(place))
	}
	return q.Call(name, arguments...)
}

// attempt calls a function, and leaves what that returns or throws. Unlike JavaScript, it catches an interruption.
func (q *interpreter) attempt(function, interruptible expression) expression {
	return join(
		store(atInterruptible, interruptible), store(atOverran, number(0)),
		store(atArguments, q.Call("qjs_call", function, load(atUndefined), number(0), number(0))),
		store(atInterruptible, number(0)),
		q.Call("qjs_is_exception", load(atArguments)).Op(wasm.If, uint32(wasm.I32)),
		q.Free(load(atArguments)), q.Call("qjs_get_exception").Op(wasm.Else),
		load(atArguments).Op(wasm.End))
}

// shouldStop answers the engine's regular question.
func (q *interpreter) shouldStop() expression {
	return join(
		load(atDropping).Op(wasm.If, wasm.Void), askAtOnce(), number(1).Op(wasm.Return).Op(wasm.End),
		join(load(atInterruptible), load(atOverran)).Op(wasm.I32And).Op(wasm.If, uint32(wasm.I32)),
		store(atOverran, number(0)), q.ask(hookOverrun).Op(wasm.Else),
		number(0).Op(wasm.End))
}

func askAtOnce() expression { return join(load(atPollsAddress), number(0)).Op(wasm.I32Store, 2, 0) }

// dropJobs empties the queue of promises' jobs. It stops each as it starts, so that none can queue itself again.
func (q *interpreter) dropJobs() expression {
	return join(
		store(atDropping, number(1)), askAtOnce().Op(wasm.Loop, wasm.Void),
		q.Call("qjs_execute_pending_job"), q.Free(q.Call("qjs_get_exception")).Op(wasm.BrIf, 0).Op(wasm.End),
		store(atDropping, number(0)))
}

func (q *interpreter) fromValue(kind byte, value expression) expression {
	if kind == 'v' {
		return value
	}
	long := q.Call("qjs_get_float64", value).Op(i64FromF64)
	if kind == 'I' {
		return long
	}
	return long.Op(wasm.I32Wrap)
}

func (q *interpreter) toValue(kind byte, result expression) expression {
	switch kind {
	case 'v':
		return result
	case 'I':
		return q.Call("qjs_new_number", result.Op(f64FromI64))
	default:
		return q.Call("qjs_new_number", result.Op(f64FromI32))
	}
}
