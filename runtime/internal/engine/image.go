package engine

import (
	"errors"
	"os"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// blockBytes is the unit in which memory is compared and restored. It divides
// every size of page.
const blockBytes = 4096

type block = [blockBytes]byte

var zeros block

// image is a module's initial memory.
type image struct {
	blocks []*block // one that is nil or past the end is zero
	file   *os.File // the same bytes, where memories can share them
}

func newImage(segments []wasm.Data) *image {
	i := &image{}
	for _, segment := range segments {
		for at, rest := int(segment.Offset), segment.Bytes; len(rest) > 0; {
			index := at / blockBytes
			i.blocks = append(i.blocks, make([]*block, max(0, index+1-len(i.blocks)))...)
			if i.blocks[index] == nil {
				i.blocks[index] = new(block)
			}
			n := copy(i.blocks[index][at%blockBytes:], rest)
			at, rest = at+n, rest[n:]
		}
	}
	return i
}

func (i *image) block(index int) []byte {
	if index < len(i.blocks) && i.blocks[index] != nil {
		return i.blocks[index][:]
	}
	return zeros[:]
}

func (i *image) size() int { return len(i.blocks) * blockBytes }

func (i *image) close() error {
	if i.file == nil {
		return nil
	}
	return i.file.Close()
}

// errImage is the platform's fault, since the caller has checked the limit.
var errImage = errors.New("the engine could not give an instance its initial memory")

// wazeroImage shares its clean pages among its instances, where the system can.
type wazeroImage struct {
	wazeroModule
	pages uint32
}

func (m *wazeroModule) WithMemory(pages uint32, data []wasm.Data) Module {
	with := &wazeroImage{*m, pages}
	with.initial = newImage(data)
	m.engine.memories.pages.share(with.initial)
	return with
}

func (m *wazeroImage) Instantiate(host Host, maxMemory int) (Instance, error) {
	instance, err := m.wazeroModule.Instantiate(host, maxMemory)
	if err != nil {
		return nil, err
	}
	own := uint32(len(instance.Memory()) / wasm.PageBytes)
	if _, grew := instance.(*wazeroInstance).module.Memory().Grow(m.pages - own); !grew {
		instance.Close()
		return nil, errImage
	}
	return instance, nil
}

func (m *wazeroImage) Close() error { return m.initial.close() }
