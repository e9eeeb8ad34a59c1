package persist

import (
	"fmt"

	"moudserver/persist/backend"
)

// A TooLargeError says that a value is over Limits.MaxValue.
type TooLargeError struct {
	Size, Limit int // in bytes of JSON
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("the value is too large: %d bytes once encoded, and the limit is %d", e.Size, e.Limit)
}

// Pack turns JSON text into a Row.Value, or fails with a *TooLargeError. The result
// may be json itself, which the caller must not change afterwards.
func (db *DB) Pack(json []byte) ([]byte, error) {
	if err := db.checkSize(json); err != nil {
		return nil, err
	}
	return backend.Compress(json), nil
}

func (db *DB) checkSize(json []byte) error {
	limit := db.options.Limits.MaxValue
	if len(json) <= limit {
		return nil
	}
	err := &TooLargeError{Size: len(json), Limit: limit}
	if len(json) <= DefaultMaxValue {
		return fmt.Errorf("%w, which valueKB in [limits] raises", err)
	}
	return err
}
