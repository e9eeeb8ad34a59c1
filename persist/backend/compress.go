package backend

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// CompressFrom is the size from which a value is stored as a zstd frame.
// Smaller ones stay text that sqlite3 can query.
const CompressFrom = 32 << 10

// maxUnpacked keeps a damaged frame from taking all memory.
const maxUnpacked = 1 << 30

var zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}

// The coders hold megabytes of tables, so they are made on first use. Their
// constructors fail only on invalid options.
var (
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
		return encoder
	})
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxUnpacked))
		return decoder
	})
)

// Compress turns JSON text into a Row.Value, which may be json itself. It leaves
// alone what it has compressed before.
func Compress(json []byte) []byte {
	if len(json) < CompressFrom || Compressed(json) {
		return json
	}
	return zstdEncoder().EncodeAll(json, make([]byte, 0, len(json)/16))
}

// Compressed reports whether a Row.Value is a zstd frame and not JSON text.
func Compressed(stored []byte) bool { return bytes.HasPrefix(stored, zstdMagic) }

// Unpack returns the JSON text of a Row.Value. The result may be stored itself,
// and must not be changed.
func Unpack(stored []byte) ([]byte, error) {
	if !Compressed(stored) {
		return stored, nil
	}
	json, err := zstdDecoder().DecodeAll(stored, nil)
	if err != nil {
		return nil, fmt.Errorf("the stored value is damaged: %w", err)
	}
	return json, nil
}
