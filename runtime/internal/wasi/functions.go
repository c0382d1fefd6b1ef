package wasi

import (
	"cmp"
	"encoding/binary"
	"math"
	"time"
)

type handler = func(s *System, args []uint64) error

var functions = []struct {
	name, signature string
	call            handler
}{
	{"args_get", "ii:i", func(s *System, args []uint64) error { return s.storeTexts(s.args, args) }},
	{"args_sizes_get", "ii:i", func(s *System, args []uint64) error { return s.storeSizes(s.args, args) }},
	{"environ_get", "ii:i", func(s *System, args []uint64) error { return s.storeTexts(s.env, args) }},
	{"environ_sizes_get", "ii:i", func(s *System, args []uint64) error { return s.storeSizes(s.env, args) }},
	{"clock_res_get", "ii:i", func(s *System, args []uint64) error { return s.store(args[1], 8, 1) }},
	{"clock_time_get", "iIi:i", func(s *System, args []uint64) error { return s.store(args[2], 8, s.now()) }},
	{"fd_advise", "iIIi:i", onFile(answer(Success), onStream(NotSeekable))},
	{"fd_allocate", "iII:i", onFile(answer(ReadOnly), onStream(NotSeekable))},
	{"fd_close", "i:i", onFile((*System).close, onStream(Success))},
	{"fd_datasync", "i:i", onFile(answer(Success), onStream(Success))},
	{"fd_fdstat_get", "ii:i", onFile((*System).fileFdstat, (*System).fdstatGet)},
	{"fd_fdstat_set_flags", "ii:i", onFile(answer(NotSupported), onStream(NotSupported))},
	{"fd_fdstat_set_rights", "iII:i", onFile(answer(NotSupported), onStream(NotSupported))},
	{"fd_filestat_get", "ii:i", onFile((*System).statFile, (*System).filestatGet)},
	{"fd_filestat_set_size", "iI:i", onFile(answer(ReadOnly), onStream(NotSupported))},
	{"fd_filestat_set_times", "iIIi:i", onFile(answer(ReadOnly), onStream(NotSupported))},
	{"fd_pread", "iiiIi:i", onFile((*System).readFileAt, onStream(NotSeekable))},
	{"fd_prestat_get", "ii:i", onFile((*System).prestatGet, noFile)},
	{"fd_prestat_dir_name", "iii:i", onFile((*System).prestatName, noFile)},
	{"fd_pwrite", "iiiIi:i", onStream(NotSeekable)},
	{"fd_read", "iiii:i", onFile((*System).readFile, (*System).read)},
	{"fd_readdir", "iiiIi:i", onFile((*System).readFolder, noFile)},
	{"fd_renumber", "ii:i", onFile(answer(NotSupported), onStream(NotSupported))},
	{"fd_seek", "iIii:i", onFile((*System).seek, onStream(NotSeekable))},
	{"fd_sync", "i:i", onFile(answer(Success), onStream(Success))},
	{"fd_tell", "ii:i", onFile((*System).tell, onStream(NotSeekable))},
	{"fd_write", "iiii:i", (*System).write},
	{"path_create_directory", "iii:i", readOnly(0)},
	{"path_filestat_get", "iiiii:i", onFile((*System).statPath, noFile)},
	{"path_filestat_set_times", "iiiiIIi:i", readOnly(0)},
	{"path_link", "iiiiiii:i", readOnly(0)},
	{"path_open", "iiiiiIIii:i", onFile((*System).open, noFile)},
	{"path_readlink", "iiiiii:i", onFile((*System).readLink, noFile)},
	{"path_remove_directory", "iii:i", readOnly(0)},
	{"path_rename", "iiiiii:i", readOnly(0)},
	{"path_symlink", "iiiii:i", readOnly(2)},
	{"path_unlink_file", "iii:i", readOnly(0)},
	{"poll_oneoff", "iiii:i", (*System).poll},
	{"proc_exit", "i:", func(_ *System, args []uint64) error { return Exit(args[0]) }},
	{"proc_raise", "i:i", func(*System, []uint64) error { return NotSupported }},
	{"random_get", "ii:i", (*System).randomGet},
	{"sched_yield", ":i", succeed},
	{"sock_accept", "iii:i", noFile},
	{"sock_recv", "iiiiii:i", noFile},
	{"sock_send", "iiiii:i", noFile},
	{"sock_shutdown", "ii:i", noFile},
}

var little = binary.LittleEndian

func succeed(*System, []uint64) error { return nil }

func noFile(*System, []uint64) error { return BadFile }

// onStream answers with errno for a standard stream.
func onStream(errno Errno) handler {
	return func(_ *System, args []uint64) error {
		if args[0] > Stderr {
			return BadFile
		}
		return errno
	}
}

// textBytes counts the zero that ends each text.
func textBytes(texts []string) (n uint64) {
	for _, text := range texts {
		n += uint64(len(text)) + 1
	}
	return n
}

func (s *System) storeSizes(texts []string, args []uint64) error {
	if err := s.payFor(texts); err != nil {
		return err
	}
	return cmp.Or(s.store(args[0], 4, uint64(len(texts))), s.store(args[1], 4, textBytes(texts)))
}

// storeTexts writes the address of each text to one place, and the texts to another.
func (s *System) storeTexts(texts []string, args []uint64) (failed error) {
	if err := s.payFor(texts); err != nil {
		return err
	}
	address := args[1]
	for i, text := range texts {
		to, err := s.bytes(address, uint64(len(text))+1)
		copy(to, text+"\x00")
		failed = cmp.Or(failed, err, s.store(args[0]+4*uint64(i), 4, address))
		address += uint64(len(text)) + 1
	}
	return failed
}

// payFor charges for the texts but the first, which the price of the call covers.
func (s *System) payFor(texts []string) error {
	if len(texts) < 2 {
		return nil
	}
	return s.guest.Charge(itemPrice*int64(len(texts)-1) + bytePrice*int64(textBytes(texts[1:])))
}

func (s *System) now() uint64 { return Epoch + uint64(s.world.Elapsed()) }

// describe zeroes a record about a stream, which gives it the unknown file type of a pipe.
func (s *System) describe(stream, address, size uint64) error {
	if stream > Stderr {
		return BadFile
	}
	record, err := s.bytes(address, size)
	clear(record)
	return err
}

func (s *System) fdstatGet(args []uint64) error {
	if err := s.describe(args[0], args[1], 24); err != nil {
		return err
	}
	if args[0] == Stdin {
		return s.store(args[1]+8, 8, mayRead)
	}
	return s.store(args[1]+8, 8, mayWrite)
}

func (s *System) filestatGet(args []uint64) error { return s.describe(args[0], args[1], 64) }

func (s *System) randomGet(args []uint64) error {
	buffer, err := s.bytes(args[0], args[1])
	if err = cmp.Or(err, s.guest.Charge(4*bytePrice*int64(len(buffer)))); err != nil {
		return err
	}
	_, err = s.random.Read(buffer)
	return err
}

// maxItems bounds a list of buffers or of subscriptions, like POSIX's IOV_MAX.
const maxItems = 1024

func (s *System) list(address, count, size uint64) ([]byte, error) {
	if count > maxItems {
		return nil, Invalid
	}
	if err := s.guest.Charge(itemPrice * int64(count)); err != nil {
		return nil, err
	}
	return s.bytes(address, count*size)
}

// buffers returns those of a list that are not empty.
func (s *System) buffers(address, count uint64) (buffers [][]byte, err error) {
	list, err := s.list(address, count, 8)
	for ; len(list) > 0 && err == nil; list = list[8:] {
		var buffer []byte
		if buffer, err = s.bytes(uint64(little.Uint32(list)), uint64(little.Uint32(list[4:]))); len(buffer) > 0 {
			buffers = append(buffers, buffer)
		}
	}
	return buffers, err
}

func (s *System) read(args []uint64) error {
	if args[0] != Stdin {
		return BadFile
	}
	buffers, err := s.buffers(args[1], args[2])
	if err != nil || len(buffers) == 0 {
		return cmp.Or(err, s.store(args[3], 4, 0))
	}
	room := 0
	for _, buffer := range buffers {
		room += len(buffer)
	}
	input, err := s.world.Input(room)
	if err != nil {
		return err
	}
	rest := input
	for _, buffer := range buffers {
		rest = rest[copy(buffer, rest):]
	}
	return cmp.Or(s.guest.Charge(bytePrice*int64(len(input))), s.store(args[3], 4, uint64(len(input))))
}

func (s *System) write(args []uint64) error {
	if args[0] != Stdout && args[0] != Stderr {
		return BadFile
	}
	buffers, err := s.buffers(args[1], args[2])
	if err != nil {
		return err
	}
	var written uint64
	for _, buffer := range buffers {
		if written+uint64(len(buffer)) > math.MaxInt32 {
			break
		}
		if err := s.guest.Charge(bytePrice * int64(len(buffer))); err != nil {
			return err
		}
		s.world.Output(int(args[0]), buffer)
		written += uint64(len(buffer))
	}
	return s.store(args[3], 4, written)
}

// poll reports streams and files as always ready. If it is asked only about clocks, it
// sleeps until the first of them.
func (s *System) poll(args []uint64) error {
	const subscriptionBytes, eventBytes, clock, absolute = 48, 32, 0, 1
	list, err := s.list(args[0], args[2], subscriptionBytes)
	if err != nil || len(list) == 0 {
		return cmp.Or[error](err, Invalid)
	}
	events, err := s.bytes(args[1], args[2]*eventBytes)
	if err != nil {
		return err
	}

	type subscription struct {
		tag, wait uint64
		kind      byte
		errno     Errno
	}
	var subscriptions []subscription
	soonest := uint64(math.MaxInt64)
	for ; len(list) > 0; list = list[subscriptionBytes:] {
		sub := subscription{tag: little.Uint64(list), kind: list[8]}
		if sub.kind == clock {
			if sub.wait = little.Uint64(list[24:]); list[40]&absolute != 0 {
				sub.wait -= min(sub.wait, s.now())
			}
		} else if descriptor := uint64(little.Uint32(list[16:])); descriptor > Stderr && s.file(descriptor) == nil {
			sub.errno = BadFile
		}
		subscriptions = append(subscriptions, sub)
		soonest = min(soonest, sub.wait)
	}
	if err := s.world.Sleep(time.Duration(soonest)); err != nil {
		return err
	}

	var count uint64
	for _, sub := range subscriptions {
		if sub.wait <= soonest {
			event := events[count*eventBytes:][:eventBytes]
			clear(event)
			little.PutUint64(event, sub.tag)
			little.PutUint16(event[8:], uint16(sub.errno))
			event[10] = sub.kind
			count++
		}
	}
	return s.store(args[3], 4, count)
}
