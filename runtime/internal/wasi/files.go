package wasi

import (
	"cmp"
	"math"
	"slices"
)

const (
	// firstFile is the descriptor of the first root.
	firstFile = Stderr + 1
	// maxOpenFiles counts the roots too.
	maxOpenFiles = 256
	maxPathBytes = 4096
)

// The rights that a descriptor reports, and that a guest asks for.
const (
	mayRead  = 1 << 1
	mayWrite = 1 << 6
	mayAll   = 1<<28 - 1
)

// openFile is what a descriptor above the standard streams stands for.
type openFile struct {
	*node
	device uint64 // tells the roots apart
	mount  string // the path of a root, for its first descriptor
	offset uint64
}

// file returns nil unless the descriptor is of an open file or folder.
func (s *System) file(descriptor uint64) *openFile {
	if descriptor < firstFile || descriptor-firstFile >= uint64(len(s.files)) {
		return nil
	}
	return s.files[descriptor-firstFile]
}

type fileHandler = func(s *System, f *openFile, args []uint64) error

// onFile serves a call whose first argument is an open file, and leaves any other to otherwise.
func onFile(serve fileHandler, otherwise handler) handler {
	return func(s *System, args []uint64) error {
		if f := s.file(args[0]); f != nil {
			return serve(s, f, args)
		}
		return otherwise(s, args)
	}
}

func answer(errno Errno) fileHandler {
	return func(*System, *openFile, []uint64) error { return errno }
}

// readOnly refuses a call that would change the folder in one of its arguments.
func readOnly(argument int) handler {
	return func(s *System, args []uint64) error {
		if s.file(args[argument]) == nil {
			return BadFile
		}
		return ReadOnly
	}
}

func (s *System) prestatGet(f *openFile, args []uint64) error {
	if f.mount == "" {
		return BadFile
	}
	return s.store(args[1], 8, uint64(len(f.mount))<<32)
}

func (s *System) prestatName(f *openFile, args []uint64) error {
	if f.mount == "" {
		return BadFile
	}
	if args[2] < uint64(len(f.mount)) {
		return NameTooLong
	}
	name, err := s.bytes(args[1], uint64(len(f.mount)))
	copy(name, f.mount)
	return err
}

// lookUp finds a path that is in the guest's memory.
func (s *System) lookUp(from *openFile, address, length uint64) (*node, error) {
	if length > maxPathBytes {
		return nil, NameTooLong
	}
	path, err := s.bytes(address, length)
	if err = cmp.Or(err, s.guest.Charge(pathBytePrice*int64(len(path)))); err != nil {
		return nil, err
	}
	return from.find(string(path))
}

func (s *System) open(from *openFile, args []uint64) error {
	const create, folderOnly, truncate, appending = 1, 2, 8, 1
	how, rights, flags, result := args[4], args[5], args[7], args[8]
	if how&(create|truncate) != 0 || rights&mayWrite != 0 || flags&appending != 0 {
		return ReadOnly
	}
	found, err := s.lookUp(from, args[2], args[3])
	if err != nil {
		return err
	}
	if how&folderOnly != 0 && !found.isFolder() {
		return NotFolder
	}
	free := slices.Index(s.files, nil)
	if free < 0 {
		if free = len(s.files); free >= maxOpenFiles {
			return TooManyFiles
		}
		s.files = append(s.files, nil)
	}
	if err := s.store(result, 4, uint64(firstFile+free)); err != nil {
		return err
	}
	s.files[free] = &openFile{node: found, device: from.device}
	return nil
}

func (s *System) close(_ *openFile, args []uint64) error {
	s.files[args[0]-firstFile] = nil
	return nil
}

// readLink finds no link, since there are none.
func (s *System) readLink(from *openFile, args []uint64) error {
	_, err := s.lookUp(from, args[1], args[2])
	return cmp.Or[error](err, Invalid)
}

func (s *System) readFile(f *openFile, args []uint64) error {
	n, err := s.scatter(f, f.offset, args[1], args[2])
	f.offset += n
	if err != nil {
		return err
	}
	return s.store(args[3], 4, n)
}

func (s *System) readFileAt(f *openFile, args []uint64) error {
	n, err := s.scatter(f, args[3], args[1], args[2])
	if err != nil {
		return err
	}
	return s.store(args[4], 4, n)
}

// scatter copies a file, from an offset on, into a list of buffers.
func (s *System) scatter(f *openFile, offset, list, count uint64) (n uint64, err error) {
	if f.isFolder() {
		return 0, IsFolder
	}
	buffers, err := s.buffers(list, count)
	if err != nil {
		return 0, err
	}
	rest := f.data[min(offset, uint64(len(f.data))):]
	for _, buffer := range buffers {
		part := rest[:min(len(rest), len(buffer))]
		if err := s.guest.Charge(bytePrice * int64(len(part))); err != nil {
			return n, err
		}
		rest = rest[copy(buffer, part):]
		n += uint64(len(part))
	}
	return n, nil
}

func (s *System) seek(f *openFile, args []uint64) error {
	origins := []uint64{0, f.offset, uint64(len(f.data))}
	if args[2] >= uint64(len(origins)) {
		return Invalid
	}
	offset := origins[args[2]] + args[1]
	if offset > math.MaxInt64 { // before the start, or an overflow
		return Invalid
	}
	f.offset = offset
	return s.store(args[3], 8, offset)
}

func (s *System) tell(f *openFile, args []uint64) error { return s.store(args[1], 8, f.offset) }

// fileFdstat has a folder pass on every right. A C library asks only for those
// that are passed on, and a guest should learn as it opens a file that it cannot write.
func (s *System) fileFdstat(f *openFile, args []uint64) error {
	record, err := s.bytes(args[1], 24)
	if err != nil {
		return err
	}
	clear(record)
	record[0] = f.fileType()
	little.PutUint64(record[8:], mayAll&^mayWrite)
	little.PutUint64(record[16:], mayAll)
	return nil
}

func (s *System) statFile(f *openFile, args []uint64) error { return s.stat(f.device, f.node, args[1]) }

func (s *System) statPath(from *openFile, args []uint64) error {
	found, err := s.lookUp(from, args[2], args[3])
	if err != nil {
		return err
	}
	return s.stat(from.device, found, args[4])
}

func (s *System) stat(device uint64, n *node, address uint64) error {
	const links = 1
	fields := [...]uint64{device, n.inode, uint64(n.fileType()), links, uint64(len(n.data)), Epoch, Epoch, Epoch}
	record, err := s.bytes(address, 8*uint64(len(fields)))
	if err != nil {
		return err
	}
	for i, field := range fields {
		little.PutUint64(record[8*i:], field)
	}
	return nil
}

// readFolder fills the buffer to its end if there is more to list, as WASI asks.
func (s *System) readFolder(f *openFile, args []uint64) error {
	if !f.isFolder() {
		return NotFolder
	}
	buffer, err := s.bytes(args[1], args[2])
	if err != nil {
		return err
	}
	var record []byte
	rest := buffer
	for position := args[3]; len(rest) > 0; position++ {
		name, child := f.listed(position)
		if child == nil {
			break
		}
		record = little.AppendUint64(little.AppendUint64(record[:0], position+1), child.inode)
		record = little.AppendUint32(little.AppendUint32(record, uint32(len(name))), uint32(child.fileType()))
		record = append(record, name...)
		if err := s.guest.Charge(itemPrice + bytePrice*int64(len(record))); err != nil {
			return err
		}
		rest = rest[copy(rest, record):]
	}
	return s.store(args[4], 4, uint64(len(buffer)-len(rest)))
}
