package repack

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"strconv"
	"strings"

	half "github.com/rung-ladder/rung/runtime/internal/tensor"
)

// inline moves a tensor's data from another file into the tensor.
func (r *rewriter) inline(t message) (message, error) {
	entries := map[string]string{}
	for _, entry := range t.all(tensorExternal) {
		entries[parsed(entry).text(entryKey)] = parsed(entry).text(entryValue)
	}
	data, err := r.read(entries["location"], entries["offset"], entries["length"])
	if err != nil {
		return nil, fmt.Errorf("the weights %.64q are kept in the file %.128q: %w", t.text(tensorName), entries["location"], err)
	}
	return append(t.without(tensorExternal, tensorLocation, tensorRaw), bytesField(tensorRaw, data)), nil
}

func (r *rewriter) read(location, offset, length string) ([]byte, error) {
	location = path.Clean(strings.ReplaceAll(location, `\`, "/"))
	if r.Files == nil || !fs.ValidPath(location) {
		return nil, errors.New("it is outside the graph's folder")
	}
	info, err := fs.Stat(r.Files, location)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("it is not beside the graph")
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not an ordinary file")
	}
	start, startErr := strconv.ParseInt(cmp.Or(offset, "0"), 10, 64)
	size, sizeErr := strconv.ParseInt(cmp.Or(length, strconv.FormatInt(info.Size()-start, 10)), 10, 64)
	if startErr != nil || sizeErr != nil || start < 0 || size < 0 || size > info.Size()-start {
		return nil, fmt.Errorf("its %d bytes do not hold them; are both files from one export?", info.Size())
	}
	if r.inlined += size; r.inlined > r.MaxBytes {
		return nil, fmt.Errorf("the weights come to more than %d bytes", r.MaxBytes)
	}
	file, err := r.Files.Open(location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, ok := file.(io.ReaderAt)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	data := make([]byte, size)
	_, err = io.ReadFull(io.NewSectionReader(source, start, size), data)
	return data, err
}

// Numbers from onnx.proto.
const (
	float32Type, float16Type = 1, 10
	intAttribute             = 2
)

// halve stores each float32 initializer as float16 where that saves more than
// its Cast costs, in subgraphs too.
func halve(g message, fresh *namer) (_ message, err error) {
	editSubgraphs(g, func(sub message) message {
		if err == nil {
			sub, err = halve(sub, fresh)
		}
		return sub
	})
	if err != nil {
		return nil, err
	}
	inputs := map[string]bool{}
	for _, input := range g.all(graphInput) {
		inputs[parsed(input).text(infoName)] = true
	}
	var casts message
	for i, f := range g {
		if !f.is(graphInitializer) {
			continue
		}
		t := parsed(f.bytes)
		name, data := t.text(tensorName), t.bytes(tensorRaw)
		if t.integer(tensorType) != float32Type || len(data) < 128 || inputs[name] {
			continue
		}
		halves, err := toHalves(data)
		if err != nil {
			return nil, fmt.Errorf("the weights %.64q: %w", name, err)
		}
		stored := fresh.next()
		g[i].bytes = append(t.without(tensorType, tensorName, tensorRaw),
			integerField(tensorType, float16Type), textField(tensorName, stored), bytesField(tensorRaw, halves)).encode()
		to := message{textField(attrName, "to"), integerField(attrInt, float32Type), integerField(attrType, intAttribute)}
		cast := message{textField(nodeInput, stored), textField(nodeOutput, name), textField(nodeOp, "Cast"), bytesField(nodeAttr, to.encode())}
		casts = append(casts, bytesField(graphNode, cast.encode()))
	}
	return append(casts, g...), nil
}

func toHalves(data []byte) ([]byte, error) {
	halves := make([]byte, 0, len(data)/2)
	for ; len(data) >= 4; data = data[4:] {
		x := math.Float32frombits(binary.LittleEndian.Uint32(data))
		bits := half.F32ToF16(x)
		if math.IsInf(float64(half.F16ToF32(bits)), 0) && !math.IsInf(float64(x), 0) {
			return nil, fmt.Errorf("%g is too large for float16", x)
		}
		halves = binary.LittleEndian.AppendUint16(halves, bits)
	}
	return halves, nil
}
